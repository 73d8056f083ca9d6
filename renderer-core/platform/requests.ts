/** Matches replies to requests by id, on a channel that only carries one-way messages. */
export class Requests<Reply = unknown> {
  readonly #unanswered = new Map<unknown, { onReply: (reply?: Reply) => void; peer?: string }>();
  #lastId = 0;

  /** Returns the id to send with the request. `peer` names the receiver, where one channel leads to several. */
  open(onReply: (reply?: Reply) => void, peer?: string): number {
    this.#unanswered.set(++this.#lastId, { onReply, peer });
    return this.#lastId;
  }

  /** The other side chooses `id`, so one that is unknown or already answered is ignored. */
  settle(id: unknown, reply?: Reply): void {
    const request = this.#unanswered.get(id);
    this.#unanswered.delete(id);
    request?.onReply(reply);
  }

  /** `peer` has gone and will never reply: settles its requests with nothing. */
  abandon(peer?: string): void {
    for (const [id, request] of [...this.#unanswered]) if (request.peer === peer) this.settle(id);
  }
}
