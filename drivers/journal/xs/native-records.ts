import type { Records } from "../records.js";

/** The face of xs_records.c. */
export default Object.freeze({
  cells: native("xs_records_cells"),
  seal: native("xs_records_seal"),
  holds: native("xs_records_holds"),
  textAt: native("xs_records_text_at"),
  endOf: native("xs_records_end_of"),
  find: native("xs_records_find"),
}) as Records;
