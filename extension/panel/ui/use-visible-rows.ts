import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useKeptScroll } from './place.ts';

const OVERSCAN = 8;

/** Which of `count` rows of equal height are in or near view of the element that gets `scroller` as its ref. */
export function useVisibleRows(count: number, rowHeight: number, name: string) {
  const scroller = useRef<HTMLDivElement>(null);
  const [topRow, setTopRow] = useState(0);
  const [pageRows, setPageRows] = useState(0);
  const [width, setWidth] = useState(0);
  useKeptScroll(scroller, name);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const measure = () => {
      setTopRow(Math.floor(element.scrollTop / rowHeight));
      setWidth(element.clientWidth);
      setPageRows(Math.ceil(element.clientHeight / rowHeight));
    };
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    element.addEventListener('scroll', measure, { passive: true });
    measure();
    return () => observer.disconnect();
  }, [rowHeight]);

  // The list may have shrunk since the last scroll.
  const top = Math.min(topRow, Math.max(count - pageRows, 0));
  return {
    scroller,
    width,
    pageRows,
    first: Math.max(top - OVERSCAN, 0),
    end: Math.min(top + pageRows + OVERSCAN, count),
  };
}
