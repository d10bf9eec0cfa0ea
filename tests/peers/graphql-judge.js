// Has graphql-js judge each request against the schema in the file that the first argument names.
// It answers a good one with the field that was called and the values that reached it.
import assert from "node:assert";
import { readFileSync } from "node:fs";
import * as graphql from "graphql";
import { serve } from "./graphql-serve.js";

const file = process.argv[2];
const text = readFileSync(file, "utf8");
const lenient = { assumeValid: true, assumeValidSDL: true };
const schema = file.endsWith(".json")
  ? graphql.buildClientSchema(JSON.parse(text), lenient)
  : graphql.buildSchema(text, lenient);

function checkScalarsAreSelected(field, node) {
  const selected = node.selectionSet?.selections.map((selection) => selection.name?.value);
  for (const own of Object.values(graphql.getNamedType(field.type).getFields?.() ?? {})) {
    if (graphql.isLeafType(graphql.getNamedType(own.type)) && !own.args.some(graphql.isRequiredArgument)) {
      assert(selected.includes(own.name), `${own.name} is not selected`);
    }
  }
}

function checkNestedConnectionsArePaged(document, root) {
  const types = new graphql.TypeInfo(schema);
  const Field = (node) => {
    const isFirst = (argument) => (argument.name.value ?? argument.name) === "first";
    const isConnection = graphql.getNamedType(types.getType()).name.endsWith("Connection");
    if (node !== root && isConnection && types.getFieldDef().args.some(isFirst)) {
      assert(node.arguments?.some(isFirst), `${node.name.value} has no page size`);
    }
  };
  graphql.visit(document, graphql.visitWithTypeInfo(types, { Field }));
}

serve(({ query, variables }) => {
  const document = graphql.parse(query);
  const errors = graphql.validate(schema, document);
  if (errors.length > 0) return { errors };
  const operation = graphql.getOperationAST(document);
  const coerced = graphql.getVariableValues(schema, operation.variableDefinitions ?? [], variables);
  if (coerced.errors) return { errors: coerced.errors };

  const [node, ...others] = operation.selectionSet.selections;
  assert.equal(others.length, 0);
  const field = schema.getRootType(operation.operation).getFields()[node.name.value];
  graphql.getArgumentValues(field, node, coerced.variableValues);
  checkScalarsAreSelected(field, node);
  checkNestedConnectionsArePaged(document, node);
  const values = (node.arguments ?? []).map(({ name, value }) => {
    assert.equal(value.kind, graphql.Kind.VARIABLE);
    return [name.value, variables[value.name.value]];
  });
  return { data: { operation: operation.operation, field: field.name, values: Object.fromEntries(values) } };
});
