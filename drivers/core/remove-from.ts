/** `item` must be in the list. It is usually the last, and XS pops many times faster than it splices. */
export function removeFrom<T>(list: T[], item: T): void {
  const last = list.pop()!;
  if (last === item) return;
  list.splice(list.indexOf(item), 1);
  list.push(last);
}
