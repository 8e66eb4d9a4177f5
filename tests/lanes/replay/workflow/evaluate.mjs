// Evaluates a JSON list of expressions with GitHub's own library. Each gives its text, or null for an error.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const library = pathToFileURL(`${process.argv[2]}/dist/index.js`);
const { Evaluator, Lexer, Parser, data } = await import(library);
const { contexts, expressions } = JSON.parse(readFileSync(0, "utf8"));
const values = JSON.parse(JSON.stringify(contexts), data.reviver);

function evaluate(expression) {
  try {
    const tree = new Parser(new Lexer(expression).lex().tokens, Object.keys(contexts), []).parse();
    return new Evaluator(tree, values).evaluate().coerceString();
  } catch {
    return null;
  }
}

console.log(JSON.stringify(expressions.map(evaluate)));
