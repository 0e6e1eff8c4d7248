// The dialog that hands over a link. Only a click may write to the clipboard.

import { download, element } from "./dom.js";

const field = element<HTMLInputElement>("link");
const button = element("take");

function offer(words: string, link: string, deed: string, onclick: () => void): void {
  element("share-words").textContent = words;
  Object.assign(field, { value: link, hidden: !link });
  Object.assign(button, { textContent: deed, onclick });
  element<HTMLDialogElement>("share").showModal();
  field.select();
}

export function offerLink(words: string, fragment: string): void {
  const link = new URL(`${location.pathname}#${fragment}`, location.href).href;
  offer(words, link, "Copy", async () => {
    field.select();
    try {
      await navigator.clipboard.writeText(link);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Not allowed here: copy it from the field";
    }
  });
}

export function offerFile(words: string, name: string, file: Blob): void {
  offer(words, "", `Save ${name}`, () => download(name, file));
}
