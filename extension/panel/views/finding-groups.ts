import { computed } from '@preact/signals';
import { type FindingGroup, groupFindings } from '../../../renderer-core/log/finding-groups.ts';
import { mapped } from '../mapped-frames.ts';
import type { Run } from '../run.ts';
import { kept } from '../ui/place.ts';

export const findingGroupsOf = (run: Run): FindingGroup[] =>
  kept(run, 'finding groups', () => computed(() => groupFindings(run.findings.value, mapped))).value;
