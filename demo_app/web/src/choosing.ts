/** The controls that choose the model. */

import { Recognizer } from "gestlet";
import { builtIn, fromFolder, type Bundle } from "./bundles";
import type { Live } from "./live";
import { find, messageOf } from "./page";
import type { Status } from "./status";
import { storedTaught } from "./taught-store";

const select = find("model", HTMLSelectElement);
const folderInput = find("folder", HTMLInputElement);
const followHand = find("follow-hand", HTMLInputElement);
const followHandRow = find("follow-hand-row", HTMLElement);
const folderOption = new Option("", "folder");

export function setUpChoosing(live: Live, status: Status): void {
  let pickedFolder: Bundle | null = null;
  const chosen = () => (folderOption.selected && pickedFolder ? pickedFolder : builtIn(select.value));

  let isLoading = false;
  async function loadChosen(): Promise<void> {
    isLoading = true;
    try {
      // Arrow keys pass through the options faster than they load, so go on until the choice stands still.
      const choice = () => `${select.value} ${String(followHand.checked)}`;
      let loaded;
      do {
        loaded = choice();
        await load(chosen(), live, status);
      } while (loaded !== choice());
    } finally {
      isLoading = false;
    }
  }

  function onChoice(): void {
    if (isLoading || status.run(loadChosen) || !live.model) return;
    const { source } = live.model.bundle;
    select.value = typeof source === "string" ? source : folderOption.value;
  }

  select.addEventListener("change", onChoice);
  followHand.addEventListener("change", onChoice);
  find("pick-folder", HTMLButtonElement).addEventListener("click", () => {
    folderInput.click();
  });
  folderInput.addEventListener("change", () => {
    const files = [...(folderInput.files ?? [])];
    folderInput.value = ""; // or else picking the same folder again would go unnoticed
    status.run(async () => {
      pickedFolder = await fromFolder(files);
      folderOption.text = pickedFolder.name;
      select.add(folderOption);
      folderOption.selected = true;
      await loadChosen();
    });
  });

  const wanted = new URLSearchParams(location.search).get("model");
  for (const option of select.options) if (option.value === wanted) option.selected = true;
  status.run(loadChosen);
}

async function load(bundle: Bundle, live: Live, status: Status): Promise<void> {
  live.use(null);
  status.say(`Loading ${bundle.name}…`);
  followHandRow.hidden = bundle.tracksHands;
  // The address keeps the choice across a reload. A folder must be picked again: pages cannot reopen files.
  if (typeof bundle.source === "string") history.replaceState(null, "", `?model=${bundle.source}`);

  const options = { hands: followHand.checked && !bundle.tracksHands ? 1 : 0 };
  const taught = storedTaught(bundle);
  try {
    live.use({ bundle, recognizer: await Recognizer.load(bundle.source, { ...options, taught }) });
    status.say(`${bundle.name} is ready.`);
  } catch (error) {
    if (taught === undefined) throw error;
    live.use({ bundle, recognizer: await Recognizer.load(bundle.source, options) });
    status.complain(`${bundle.name} is ready, but without the gestures taught earlier. ${messageOf(error)}`);
  }
}
