export function element<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

export function showError(error?: unknown): void {
  element("fault").hidden = error === undefined;
  element("fault").textContent = error instanceof Error ? error.message : String(error ?? "");
}
