import { render } from "preact";
import { useServer } from "./bench.js";
import { Board } from "./board.js";
import { Alert, whyAway } from "./notices.js";

function App() {
  const { setup, bench, isAway } = useServer();
  if (!setup) return isAway ? <Alert>{whyAway()}</Alert> : null;
  // Another process, or another board, has another clock and another past: nothing is carried over.
  return <Board key={setup.id} endpoint={setup.endpoint} bench={bench} isAway={isAway} />;
}

render(<App />, document.getElementById("app") ?? document.body);
