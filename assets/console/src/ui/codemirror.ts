import { autocompletion, type Completion, closeBrackets, completeFromList } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { javascript } from "@codemirror/lang-javascript";
import { json } from "@codemirror/lang-json";
import { bracketMatching, HighlightStyle, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { Annotation, EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";

export interface EditorOptions {
  text: string;
  label: string;
  language: "javascript" | "json" | "cel" | "text";
  placeholder?: string | undefined;
  /** Words to offer, such as `user.roles`. */
  completions?: readonly (string | Completion)[] | undefined;
  readOnly: boolean;
  onChange(text: string): void;
}

export interface Editor {
  show(text: string): void;
  destroy(): void;
}

// CEL's expressions are close enough to JavaScript's to be coloured as them.
const LANGUAGES = { javascript: [javascript(), lineNumbers()], json: json(), cel: javascript().language, text: [] };

const fromOutside = Annotation.define<boolean>();

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.operatorKeyword], color: "var(--link)" },
  { tag: [tags.string, tags.regexp], color: "var(--success)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--warning)" },
  { tag: tags.propertyName, color: "var(--info)" },
  { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
]);

const theme = EditorView.theme({
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { font: "12.5px/20px var(--mono)", maxHeight: "60vh" },
  ".cm-content": { minHeight: "calc(var(--rows) * 20px + 16px)", padding: "8px 4px", caretColor: "var(--text)" },
  ".cm-gutters": { background: "none", border: "none", color: "var(--muted)", paddingLeft: "6px" },
  ".cm-placeholder": { color: "var(--muted)" },
  ".cm-tooltip": { background: "var(--raised)", border: "1px solid var(--line)", borderRadius: "6px" },
  ".cm-tooltip-autocomplete > ul > li[aria-selected]": { background: "var(--accent)", color: "#fff" },
});

export function createEditor(host: HTMLElement, options: EditorOptions): Editor {
  // In a shadow root CodeMirror adopts its style sheet. In the document it would add a <style>, which the CSP forbids.
  const root = host.attachShadow({ mode: "open" });
  const view = new EditorView({
    root,
    parent: root,
    doc: options.text,
    extensions: [
      LANGUAGES[options.language],
      [theme, syntaxHighlighting(colours), EditorView.lineWrapping, placeholder(options.placeholder ?? "")],
      [history(), indentOnInput(), bracketMatching(), options.language === "text" ? [] : closeBrackets()],
      autocompletion({ icons: false, override: options.completions && [completeFromList(options.completions)] }),
      // Ctrl+Enter is left to the form, which it submits.
      keymap.of([...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), ...historyKeymap]),
      EditorState.readOnly.of(options.readOnly),
      EditorView.contentAttributes.of({ "aria-label": options.label, tabindex: "0" }),
      EditorView.updateListener.of(({ docChanged, state, transactions }) => {
        if (docChanged && !transactions.some((it) => it.annotation(fromOutside)))
          options.onChange(state.doc.toString());
      }),
    ],
  });
  return {
    show(text) {
      if (view.state.toText(text).eq(view.state.doc)) return;
      view.dispatch({
        changes: { from: 0, to: view.state.doc.length, insert: text },
        annotations: fromOutside.of(true),
      });
    },
    destroy: () => view.destroy(),
  };
}
