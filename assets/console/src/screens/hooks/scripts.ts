// What a new hook starts from, and the words that its editor completes.

export const STARTERS = {
  call_tool: `exports.onEvent = async ({ tool, args, user }) => {
  console.log(\`\${user.name} calls \${tool?.name}\`);
  if (args.amount > 1000 && !user.roles.includes("finance")) {
    return { verdict: "deny", reason: "Ask finance to file this one." };
  }
  return { verdict: "allow" };
};
`,
  list_tools: `exports.onEvent = async ({ tools, user }) => ({
  tools: tools.filter((tool) => tool.readOnly || user.roles.includes("admin")),
});
`,
};

export const WORDS = [
  ...["args", "tools", "tenant", "resource", "verdict", "reason", "exports.onEvent", "console.log", "fetch"],
  ...["name", "resource", "method", "readOnly"].map((field) => `tool.${field}`),
  ...["id", "name", "roles", "claims"].map((field) => `user.${field}`),
  ...["ip", "country", "via", "client"].map((field) => `request.${field}`),
];
