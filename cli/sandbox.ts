/** Keeps Chromium's sandbox on wherever it can run, and says so once where it cannot. */
export class Sandbox {
  isOn = true;

  constructor(
    private readonly say: (notice: string) => void,
    private readonly isRoot = process.platform === 'linux' && process.getuid?.() === 0,
  ) {}

  async launch<T>(start: (chromiumSandbox: boolean) => Promise<T>): Promise<T> {
    if (this.isOn && this.isRoot) this.turnOff('it cannot run as root');
    if (!this.isOn) return start(false);
    try {
      return await start(true);
    } catch (error) {
      if (!/sandbox|namespace/i.test(String(error))) throw error;
      const started = await start(false);
      this.turnOff('this system or container does not let it start');
      return started;
    }
  }

  private turnOff(because: string): void {
    this.isOn = false;
    this.say(`Chromium's sandbox is off, because ${because}. Open only pages that you trust.`);
  }
}
