// Named files in IndexedDB, which all tabs of the site share. `viewer/src/storage/autosaves.rs` says which to keep.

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

/** Runs `work` with every stored name, in one transaction, so it is atomic across tabs. */
async function transact<T>(mode: IDBTransactionMode, work: (store: IDBObjectStore, names: string[]) => T): Promise<T> {
  const transaction = (await (database ??= open())).transaction(STORE, mode);
  const store = transaction.objectStore(STORE);
  const keys = store.getAllKeys();
  return new Promise((resolve, reject) => {
    transaction.onabort = () => reject(transaction.error);
    keys.onsuccess = () => {
      try {
        const result = work(store, keys.result as string[]);
        transaction.oncomplete = () => resolve(result);
      } catch (error) {
        reject(error);
        transaction.abort();
      }
    };
  });
}

export async function probeStorage(): Promise<void> {
  await transact("readwrite", (store) => {
    store.put({ key: "probe", file: new Blob(["probe"]) });
    store.delete("probe");
  });
}

export function listAutosaves(): Promise<string[]> {
  return transact("readonly", (_, names) => names);
}

export async function readAutosaves(choose: (names: string[]) => string[]): Promise<File[]> {
  const requests = await transact("readonly", (store, names) =>
    choose(names).map((name) => store.get(name) as IDBRequest<{ key: string; file: Blob }>),
  );
  return requests.map(({ result }) => new File([result.file], result.key));
}

/** Stores a file and removes the obsolete ones. If it does not fit, nothing is removed. */
export async function keepAutosave(key: string, file: Blob, obsolete: (names: string[]) => string[]): Promise<void> {
  await transact("readwrite", (store, names) => {
    for (const name of obsolete(names)) store.delete(name);
    store.put({ key, file });
  });
}

export function removeAutosaves(choose: (names: string[]) => string[]): Promise<void> {
  return transact("readwrite", (store, names) => choose(names).forEach((name) => store.delete(name)));
}
