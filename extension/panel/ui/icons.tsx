const RING = 'M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5Z';

const PATHS = {
  bolt: 'M9 1.75 3.25 9h4.25L7 14.25 12.75 7H8.5Z',
  sliders: 'M2 4.5h7M12 4.5h2M2 11.5h2M7 11.5h7M9.5 2.5v4M6.5 9.5v4',
  download: 'M8 2v8M4.75 7 8 10.25 11.25 7M2.75 11v2.25h10.5V11',
  upload: 'M8 10.5v-8M4.75 5.5 8 2.25l3.25 3.25M2.75 11v2.25h10.5V11',
  copy: 'M5.75 1.75h7.5v9.5h-7.5ZM2.75 4.5v9.75h7.75',
  search: 'M7 2.25a4.75 4.75 0 1 0 0 9.5a4.75 4.75 0 0 0 0-9.5ZM10.5 10.5l3.25 3.25',
  close: 'M4 4l8 8M12 4l-8 8',
  closed: 'M6.5 4.5 10 8l-3.5 3.5',
  open: 'M4.5 6.5 8 10l3.5-3.5',
  good: `${RING}M5.25 8.25l2 2 3.5-4`,
  bad: `${RING}M5.75 5.75l4.5 4.5M10.25 5.75l-4.5 4.5`,
  warning: 'M8 2 1.5 13.5h13ZM8 6.5v3M8 11.5v.01',
  neutral: `${RING}M8 7.5v3.5M8 5.2v.01`,
  shield: 'M8 1.75 2.75 3.75v4c0 3 2.25 5.5 5.25 6.5 3-1 5.25-3.5 5.25-6.5v-4Z',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`icon ${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
