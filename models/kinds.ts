/** The names of the paper's methods and tasks. It imports nothing, so that the command line starts quickly. */
export const METHOD_NAMES = [
  "elapsed",
  "tilt",
  "helmholtz",
  "spectral",
  "knn",
  "svm",
  "soundnet5",
  "soundnet8",
  "tcn",
  "psnn-a-raw",
  "psnn-a",
  "alexnet",
  "psnn-v",
  "psnn-av-cat",
  "psnn-av-mfb",
] as const;
export type MethodName = typeof METHOD_NAMES[number];

/** The last three name the label of that name. */
export const TASKS = ["weight", "overflow", "content", "container", "material"] as const;
export type Task = typeof TASKS[number];

/** Whether a task follows one container as it fills, and so can steer a pour. */
export const isLevelTask = (task: Task): boolean => task === "weight" || task === "overflow";

export const WINDOWS_S = [0.2, 0.5, 1] as const;
