import { useWasmBackend } from "../../models/backend.ts";
import type { Model } from "../../models/model.ts";
import { holdsModel, loadModel } from "../../models/store.ts";
import { keptModelDir } from "../recording/folder.ts";
import type { Recording } from "../recording/reader.ts";

const loaded = new Map<string, Model>();

/** The model that a trial ran with, from the copy beside it. Null if it had none, or the copy was left behind. */
export async function keptModel({ path, header }: Recording): Promise<Model | null> {
  const dir = header.setup.model && keptModelDir(path, header.setup.model.hash);
  if (!dir || !holdsModel(dir)) return null;
  await useWasmBackend();
  if (!loaded.has(dir)) loaded.set(dir, loadModel(dir));
  return loaded.get(dir)!;
}
