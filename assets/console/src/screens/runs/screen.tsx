// `/runs`, and `/runs/<id>`.
import type { JSX } from "preact";
import type { ScreenProps } from "@/lib";
import { RunPage } from "./detail";
import { RunList } from "./list";
import "./runs.css";

export default function Runs({ path: [id] }: ScreenProps): JSX.Element {
  return id ? <RunPage key={id} id={id} /> : <RunList />;
}
