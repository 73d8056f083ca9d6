import { toJsonSchema } from '@valibot/to-json-schema';
import { expect, test } from 'vitest';
import { FORMAT_VERSION } from '../../../renderer-core/log/events.ts';
import { logSchema, namedSchemas } from '../../../renderer-core/log/schema.ts';
import { publishedSchemaErrors } from './published-schema.ts';
import { migrated, sample } from './samples.ts';

test('the published JSON Schema is current (npm run log-schema writes it)', async () => {
  const schema = {
    title: `GPU Vitals session log, format version ${FORMAT_VERSION}`,
    ...toJsonSchema(logSchema, { definitions: namedSchemas, target: 'draft-2020-12' }),
  };
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot('../../../docs/log.schema.json');
});

test('the published JSON Schema accepts a migrated version 1 log', () => {
  expect(publishedSchemaErrors(migrated())).toEqual([]);
});

test('the published JSON Schema refuses what the importer refuses', () => {
  const events = [sample('verdict', { before: 'https://example.test/a.png' })];
  expect(publishedSchemaErrors({ ...migrated(), events })).not.toEqual([]);
  expect(publishedSchemaErrors({ ...migrated(), formatVersion: 3 })).not.toEqual([]);
});
