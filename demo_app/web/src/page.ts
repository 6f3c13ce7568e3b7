/** Small helpers for the DOM. Text is only ever set as text, since labels come from users and their files. */

export function find<T extends HTMLElement>(id: string, kind: new () => T): T {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`index.html has no ${kind.name} with the id ${id}.`);
  return element;
}

export function create<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, ...children: (Node | string)[]) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

/** A row of a list, with a button whose accessible name says which row it acts on. */
export function rowWithButton(text: string, action: string, subject: string, act: () => void): HTMLLIElement {
  const button = create("button", action);
  button.type = "button";
  button.setAttribute("aria-label", `${action}: ${subject}`);
  button.addEventListener("click", act);
  return create("li", create("span", text), button);
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function download(name: string, content: BlobPart, type: string): void {
  const link = create("a");
  link.href = URL.createObjectURL(new Blob([content], { type }));
  link.download = name;
  link.click();
  // Safari reads the address only once the user has confirmed the download.
  setTimeout(() => {
    URL.revokeObjectURL(link.href);
  }, 60_000);
}
