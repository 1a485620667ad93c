import type { JSX } from "preact";

const PATHS = {
  logo: "M8 5H5v14h3m8-14h3v14h-3m-7-7 2.2 2.2L15 9.5",
  inbox: "M3 13h5l1.5 3h5l1.5-3h5M3 13l3-8h12l3 8v6H3z",
  activity: "M3 12h4l3-7 4 14 3-7h4",
  insights: "M5 20v-8m7 8V4m7 16V9",
  controls: "M4 7h9m4 0h3M4 17h3m4 0h9M13 7a2 2 0 1 0 4 0 2 2 0 1 0-4 0M7 17a2 2 0 1 0 4 0 2 2 0 1 0-4 0",
  policy: "M6 3h8l5 5v13H6zm8 0v5h5M9.5 13h6m-6 4h6",
  stop: "M12 3v8M7 6a8 8 0 1 0 10 0",
  check: "m5 12.5 4.5 4.5L19 7.5",
  cross: "M6 6l12 12M18 6 6 18",
  clock: "M12 7v5l3 2M3 12a9 9 0 1 0 18 0 9 9 0 1 0-18 0",
  person: "M8 8a4 4 0 1 0 8 0 4 4 0 1 0-8 0M5 21a7 6 0 0 1 14 0",
  thought: "M4 5h16v11H10l-4 4v-4H4z",
  warning: "M12 4 2.5 20h19zm0 6v4m0 3v.1",
  flag: "M5 21V4h13l-3 4.5 3 4.5H5",
  back: "m14 6-6 6 6 6",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
