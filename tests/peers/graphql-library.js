// A small library, served by the graphql-js package that the first argument names.
import { serve } from "./graphql-serve.js";

const { buildSchema, graphql } = await import(process.argv[2]);
const isCurrent = process.argv[2] === "graphql";

const schema = buildSchema(`
  directive @cached(seconds: Int) on QUERY
  enum Genre { NOVEL POETRY }
  type Author { id: ID! name: String! born: Int }
  type Book { id: ID! title: String! genre: Genre note: String author: Author! shelf: String! }
  type Magazine { id: ID! title: String issue: Int! }
  union Item = Book | Magazine
  input BookChange { title: String note: String }
  input BookKey ${isCurrent ? "@oneOf" : ""} { id: ID title: String }
  type Query {
    "Lists the books."
    books(genres: [Genre!] = [NOVEL, POETRY], limit: Int! = 10, old: Int ${isCurrent ? "@deprecated" : ""}): [Book!]!
    book(by: BookKey!): Book
    search: [Item!]! @deprecated(reason: "Use books.")
  }
  type Mutation { changeBook(id: ID!, change: BookChange!): Book }
  type Subscription { bookAdded: Book }
`);

const author = { id: "a1", name: "Ada", born: 1950 };
const lost = () => {
  throw new Error("The shelf is unknown.");
};
const books = [
  { __typename: "Book", id: "1", title: "Tides", genre: "NOVEL", note: "Signed", author, shelf: "A" },
  { __typename: "Book", id: "2", title: "Odes", genre: "POETRY", note: null, author, shelf: lost },
];
const rootValue = {
  books: ({ genres, limit }) => books.filter((book) => genres.includes(book.genre)).slice(0, limit),
  book: ({ by }) => books.find((book) => book.id === by.id || book.title === by.title),
  search: () => [books[0], { __typename: "Magazine", id: "3", title: null, issue: 12 }],
  changeBook: ({ id, change }) => Object.assign(books.find((book) => book.id === id), change),
};

serve(({ query, variables }) => graphql({ schema, source: query, rootValue, variableValues: variables }));
