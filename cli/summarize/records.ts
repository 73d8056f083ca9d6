/** Cuts a file into JSON texts, holding one at a time. */
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { LIMITS } from '../../renderer-core/log/limits.ts';
import { formatBytes } from '../../renderer-core/log/wording/format.ts';
import { causeOf } from '../check/errors.ts';

export interface RecordSink {
  /** `line` is where the record starts, counted from 1. */
  record(text: string, line: number): void;
  problem(reason: string, line: number): void;
}

const TOO_LONG = `It is longer than ${formatBytes(LIMITS.logBytes)}.`;

/** A record is one line, or the indented lines between a lone opening bracket and its closing one. */
class Splitter {
  line = 1;
  /** Null once it has grown past the limit. */
  private partial: string | null = '';
  private indented: { text: string | null; line: number } | undefined;

  constructor(private readonly sink: RecordSink) {}

  write(text: string): void {
    const pieces = text.split('\n');
    for (const [index, piece] of pieces.entries()) {
      this.partial = joined(this.partial, piece);
      if (index < pieces.length - 1) this.endLine();
    }
  }

  end(): void {
    this.endLine();
    this.endIndented();
  }

  private endLine(): void {
    const text = this.partial?.trimEnd() ?? null;
    if (this.indented && text !== null && /^($|[\s\]}])/.test(text)) {
      this.indented.text = joined(this.indented.text, text);
      if (/^[\]}]/.test(text)) this.endIndented();
    } else if (text !== '') {
      this.endIndented();
      if (text === '{' || text === '[') this.indented = { text, line: this.line };
      else this.deliver(text, this.line);
    }
    this.partial = '';
    this.line++;
  }

  private endIndented(): void {
    if (this.indented) this.deliver(this.indented.text, this.indented.line);
    this.indented = undefined;
  }

  private deliver(text: string | null, line: number): void {
    if (text === null) this.sink.problem(TOO_LONG, line);
    else this.sink.record(text, line);
  }
}

const joined = (start: string | null, more: string): string | null =>
  start === null || start.length + more.length > LIMITS.logBytes ? null : start + more;

/** Tells gzip by its first bytes, since standard input has no name. */
async function* unpacked(chunks: AsyncGenerator<Buffer>): AsyncGenerator<Buffer> {
  const { value: first } = await chunks.next();
  if (!first) return;
  async function* all() {
    yield first;
    yield* chunks;
  }
  const isGzip = first[0] === 0x1f && first[1] === 0x8b;
  // The pipeline's error reaches the reader through the last stream.
  yield* isGzip ? pipeline(Readable.from(all()), createGunzip({ chunkSize: 65_536 }), () => {}) : all();
}

/** A file that breaks off gives what it has, and one problem. */
export async function readRecords(chunks: AsyncGenerator<Buffer>, sink: RecordSink): Promise<void> {
  const splitter = new Splitter(sink);
  const decoder = new TextDecoder();
  try {
    for await (const chunk of unpacked(chunks)) splitter.write(decoder.decode(chunk, { stream: true }));
    splitter.write(decoder.decode());
    splitter.end();
  } catch (error) {
    sink.problem(`The file cannot be read from here on: ${causeOf(error)}.`, splitter.line);
  }
}
