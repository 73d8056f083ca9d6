import { writeFileSync } from 'node:fs';
import { type JsonSchema, toJsonSchema } from '@valibot/to-json-schema';
import { reportSchema } from '../renderer-core/log/fleet/schema.ts';
import { logSchema } from '../renderer-core/log/schema.ts';

const PRIMITIVES: Record<string, string> = {
  string: 'string',
  number: 'number',
  integer: 'number',
  boolean: 'boolean',
  null: 'null',
};

function objectType({ properties = {}, required = [] }: JsonSchema): string {
  const lines = Object.entries(properties as Record<string, JsonSchema>).flatMap(([name, field]) => [
    ...(field.description ? [`/** ${field.description} */`] : []),
    required.includes(name) ? `${name}: ${typeOf(field)};` : `${name}?: ${typeOf(field)} | undefined;`,
  ]);
  return `{\n${lines.join('\n').replace(/^/gm, '  ')}\n}`;
}

function typeOf(schema: JsonSchema): string {
  const literals = 'const' in schema ? [schema.const] : schema.enum;
  if (literals) return literals.map((literal) => JSON.stringify(literal)).join(' | ');
  const choices = (schema.oneOf ?? schema.anyOf) as JsonSchema[] | undefined;
  if (choices) return choices.map(typeOf).join(' | ');
  if (schema.items) return `Array<${typeOf(schema.items as JsonSchema)}>`;
  if (schema.properties) return objectType(schema);
  if (schema.additionalProperties) return `Record<string, ${typeOf(schema.additionalProperties as JsonSchema)}>`;
  const primitive = PRIMITIVES[String(schema.type)];
  if (!primitive) throw new Error(`The log's schema has a part with no type here: ${JSON.stringify(schema)}`);
  return primitive;
}

/** What `tsc` emits for the schema imports valibot, which the package's users do not have. This takes its place. */
export function writeLogTypes(file: string): void {
  writeFileSync(file, `export type SessionLog = ${typeOf(toJsonSchema(logSchema))};\n`);
}

export function writeReportTypes(file: string): void {
  writeFileSync(file, `export type Report = ${typeOf(toJsonSchema(reportSchema))};\n`);
}
