import { find, messageOf } from "./page";

let isBusy = false;

/** The line in which a section of the page tells how things went. Screen readers announce it. */
export class Status {
  private readonly element: HTMLElement;

  constructor(id: string) {
    this.element = find(id, HTMLElement);
  }

  say(text: string): void {
    this.element.textContent = text;
    this.element.classList.remove("problem");
  }

  complain(text: string): void {
    this.element.textContent = text;
    this.element.classList.add("problem");
  }

  /**
   * Run a job and show its error, if any. The page does one job at a time, as all share the camera and the model.
   * Buttons are not disabled meanwhile, because a disabled button loses the keyboard's focus.
   * Returns whether the job was started.
   */
  run(job: () => Promise<void>): boolean {
    if (isBusy) {
      this.complain("The page is still busy. Try again in a moment.");
      return false;
    }
    isBusy = true;
    this.say("");
    job()
      .catch((error: unknown) => {
        this.complain(messageOf(error));
      })
      .finally(() => (isBusy = false));
    return true;
  }
}
