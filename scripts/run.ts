import { spawnSync } from 'node:child_process';

/** Runs a command in view of the user, and says whether it succeeded. */
export function run(command: string, env: NodeJS.ProcessEnv = {}): boolean {
  console.log(`\n$ ${command}`);
  return spawnSync(command, { shell: true, stdio: 'inherit', env: { ...process.env, ...env } }).status === 0;
}

export function fail(message: string): never {
  console.error(`\n${message}`);
  process.exit(1);
}
