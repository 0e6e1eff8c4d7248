// Snapshots in IndexedDB, which all tabs of the site share.

export interface Autosave {
  /** Each world has its own. */
  key: string;
  time: number;
  file: Blob;
}

const STORE = "autosaves";
let database: Promise<IDBDatabase> | undefined;

function open(): Promise<IDBDatabase> {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open("gigaplate", 1);
    request.onupgradeneeded = () => request.result.createObjectStore(STORE, { keyPath: "key" });
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** All of it happens, or none. */
async function transact<T>(mode: IDBTransactionMode, work: (store: IDBObjectStore) => IDBRequest<T>): Promise<T> {
  const transaction = (await (database ??= open())).transaction(STORE, mode);
  const request = work(transaction.objectStore(STORE));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

export async function probeStorage(): Promise<void> {
  await transact("readwrite", (store) => {
    store.put({ key: "probe", file: new Blob(["probe"]) });
    return store.delete("probe");
  });
}

/** The latest first. */
export async function readAutosaves(): Promise<Autosave[]> {
  const all = await transact("readonly", (store) => store.getAll() as IDBRequest<Autosave[]>);
  return all.sort((a, b) => b.time - a.time);
}

/** If it does not fit, the earlier ones stand. */
export async function keepAutosave(autosave: Autosave, most: number): Promise<void> {
  const others = (await readAutosaves()).filter(({ key }) => key !== autosave.key);
  await transact("readwrite", (store) => {
    for (const { key } of others.slice(most - 1)) store.delete(key);
    return store.put(autosave);
  });
}
