import { readFileSync } from 'node:fs';
import Ajv from 'ajv/dist/2020.js';

/** What an independent validator finds wrong with a log, by docs/log.schema.json. */
export function publishedSchemaErrors(log) {
  const schema = JSON.parse(readFileSync(new URL('../../../docs/log.schema.json', import.meta.url), 'utf8'));
  const validate = new Ajv().compile(schema);
  return validate(log) ? [] : validate.errors;
}
