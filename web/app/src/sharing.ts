// The dialog that hands over a link. Only a click may write to the clipboard.

import { download, element } from "./dom.js";

const field = element<HTMLInputElement>("link");
const button = element("share-action");

function offer(text: string, link: string, buttonLabel: string, onclick: () => void): void {
  element("share-text").textContent = text;
  Object.assign(field, { value: link, hidden: !link });
  Object.assign(button, { textContent: buttonLabel, onclick });
  element<HTMLDialogElement>("share").showModal();
  field.select();
}

export function offerLink(text: string, fragment: string): void {
  const link = new URL(`${location.pathname}#${fragment}`, location.href).href;
  offer(text, link, "Copy", async () => {
    field.select();
    try {
      await navigator.clipboard.writeText(link);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Not allowed here: copy it from the field";
    }
  });
}

export function offerFile(text: string, name: string, file: Blob): void {
  offer(text, "", `Save ${name}`, () => download(name, file));
}
