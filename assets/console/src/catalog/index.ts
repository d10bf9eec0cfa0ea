// What the screens about tools and their rules have in common.
import "./catalog.css";

export * from "./access-reason";
export * from "./confirmation";
export * from "./dependents";
export * from "./growing-list";
export * from "./method";
export * from "./name-fields";
export * from "./people";
export * from "./selector";
export * from "./unmatched";
