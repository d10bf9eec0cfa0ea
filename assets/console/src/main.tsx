import "./styles/index.css";
import { render } from "preact";
import { ApiError } from "@/api";
import { loadSession } from "@/api/session";
import { followLinks } from "@/lib";
import { Failed } from "@/ui";
import { Frame } from "./app/frame";
import { screenAt } from "./app/navigation";

followLinks((path) => screenAt(path) !== undefined);
// The screen's code is fetched while the session is.
screenAt(location.pathname)?.load();
loadSession().then(
  () => render(<Frame />, document.body),
  (thrown) => {
    const error = ApiError.from(thrown);
    // Someone who is signed out is on their way to the sign-in page.
    if (error.status !== 401) render(<Failed error={error} retry={() => location.reload()} />, document.body);
  },
);
