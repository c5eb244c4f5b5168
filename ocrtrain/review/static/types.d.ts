// What the server sends. api.py and describing.py have the other side.

type Status = "draft" | "aligned" | "typed" | "aside";
type View = "todo" | "done" | "aside" | "aligned" | "slips" | "unsaved" | "search";

/** A draft's text may be null: whatever the model last read. */
type Entry = { status: Status; text: string | null };
/** Two texts in aligned pieces. */
type Pieces = [string, string][];
type Hint = { kind: string; found: string; instead: string; message: string };
type Search = { text: string; wholeWords: boolean };
type Character = { text: string; name: string; pinned: boolean; new: boolean };

interface LineData {
  name: string;
  status: Status;
  /** The status before it was set aside. */
  was: Status;
  /** What the disk has, and what to show, which is the model's reading if the disk has nothing. */
  saved: string;
  text: string;
  page: string;
  /** Positions in `text`, in code points. */
  doubts: number[];
  hints: Hint[];
  /** `text` beside a reading that contradicts it. */
  other: Pieces | null;
}

interface Round {
  number: number;
  true_lines: number;
  held_back: number;
  cer_before: number | null;
  cer_after: number | null;
}

interface State {
  counts: Record<"todo" | "done" | "aligned" | "aside", number>;
  complete: boolean;
  leftOut: number;
  problems: string[];
  model: string | null;
  trained: string | null;
  training: {
    phase: "idle" | "running" | "stopping" | "stopped" | "finished" | "failed";
    stage: { name: string; done: number; total: number; unit: string } | null;
    rounds: Round[];
    summary: string[];
  };
}

interface Folder {
  name: string;
  /** Quoted for a shell. */
  path: string;
  id: string;
  tesseract: boolean;
  vertical: boolean;
  state: State;
}

/** For each call, its request and its answer. */
interface Calls {
  folder: [object, Folder];
  state: [object, State];
  view: [{ view: View } & Partial<Search>, string[]];
  lines: [{ names: string[]; read: boolean }, LineData[]];
  place: [{ name: string }, { source: string; box: number[] } | null];
  save: [
    { changes: { name: string; entry: Entry; seen: Entry }[] },
    { results: { line?: LineData; theirs?: LineData; error?: string }[]; state: State },
  ];
  hints: [{ name: string; text: string }, Hint[]];
  judge: [object, number];
  preview: [Search & { new: string }, { line: LineData; pieces: Pieces }[]];
  characters: [{ query: string }, Character[]];
  pin: [{ text: string; wanted: boolean }, null];
  train: [{ wanted: boolean }, State];
}
