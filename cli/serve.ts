import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import sirv from 'sirv';

/** Serves files on a free loopback port, each from the first folder that has it. It does not keep Node running. */
export async function serve(folders: string[]): Promise<string> {
  const handlers = folders.map((folder) => sirv(folder, { dev: true }));
  const server = createServer((request, response) => {
    const tryFrom = (index: number): void => {
      if (index < handlers.length) handlers[index](request, response, () => tryFrom(index + 1));
      else response.writeHead(404).end();
    };
    tryFrom(0);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
