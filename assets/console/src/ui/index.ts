// Markdown is left out, so that only the screens that import "@/ui/markdown" load its parser.

export * from "./arguments-field";
export * from "./badge";
export * from "./button";
export * from "./charts";
export * from "./chips";
export * from "./code";
export * from "./decision-trail";
export * from "./dialog";
export * from "./diff";
export * from "./duration";
export * from "./editor";
export * from "./entries";
export * from "./entry-panel";
export * from "./fields";
export * from "./form";
export * from "./json-view";
export * from "./layout";
export * from "./menu";
export * from "./pairs";
export * from "./schema-form";
export * from "./states";
export * from "./table";
export * from "./tabs";
export * from "./tags";
export * from "./toast";
export * from "./uses";
