// A model's Markdown, drawn as elements and never as HTML. An image becomes a link: fetching it could leak the chat.
import { lexer, type MarkedToken, type Token } from "marked";
import type { ComponentChildren, JSX } from "preact";
import { useMemo } from "preact/hooks";
import { CodeBlock } from "./code";

export function Markdown({ text }: { text: string }): JSX.Element {
  return <div class="prose">{useMemo(() => drawAll(lexer(text, { gfm: true, breaks: true })), [text])}</div>;
}

const drawAll = (tokens: Token[]): ComponentChildren => tokens.map((token) => draw(token as MarkedToken));

/** The lexer leaves `&amp;` and its like for an HTML parser to read. */
const decodeEntities = (text: string): string =>
  text.replace(/&#?\w+;/g, (entity) => new DOMParser().parseFromString(entity, "text/html").body.textContent || entity);

function link(href: string, content: ComponentChildren): ComponentChildren {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return content;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer nofollow">
      {content}
    </a>
  );
}

function draw(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "text":
      return token.tokens ? drawAll(token.tokens) : decodeEntities(token.text);
    case "escape":
      return token.text;
    case "paragraph":
      return <p>{drawAll(token.tokens)}</p>;
    case "heading":
      return <h3>{drawAll(token.tokens)}</h3>;
    case "strong":
    case "em":
    case "del":
    case "blockquote":
      return <token.type>{drawAll(token.tokens)}</token.type>;
    case "br":
    case "hr":
      return <token.type />;
    case "codespan":
      return <code>{token.text}</code>;
    case "code":
      return <CodeBlock text={token.text} />;
    case "link":
      return link(token.href, drawAll(token.tokens));
    case "image":
      return link(token.href, `Image: ${token.text || token.href}`);
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "list": {
      const items = token.items.map((item, index) => <li key={index}>{drawAll(item.tokens)}</li>);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "table": {
      const row = (Cell: "th" | "td", cells: typeof token.header): JSX.Element => (
        <tr>
          {cells.map((cell, index) => (
            <Cell key={index} style={{ textAlign: cell.align ?? "left" }}>
              {drawAll(cell.tokens)}
            </Cell>
          ))}
        </tr>
      );
      return (
        <table>
          <thead>{row("th", token.header)}</thead>
          <tbody>{token.rows.map((cells) => row("td", cells))}</tbody>
        </table>
      );
    }
    case "space":
    case "def":
      return null;
    default:
      return token.raw;
  }
}
