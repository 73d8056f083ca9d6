import { usePlace } from './place.ts';

interface TreeNode<Node> {
  key: string;
  children: Node[];
}

/** What a grid needs to show a row as part of a tree. */
export interface Branch<Row> {
  /** From 1. */
  level: number;
  /** Undefined for a leaf. */
  open?: boolean;
  parent?: Row;
  toggle(): void;
}

export interface TreeRow<Node> extends Branch<TreeRow<Node>> {
  node: Node;
}

/**
 * The visible rows of a tree, as props of a `DataGrid`. Until the user says otherwise, an only child is open, as
 * there is nothing to choose, and so is the first row if it branches.
 */
export function useTree<Node extends TreeNode<Node>>(name: string, top: Node[]) {
  const [chosen, choose] = usePlace(`${name} open`, new Map<string, boolean>());
  const [selectedKey, select] = usePlace(`${name} selected`, '');
  const rows: TreeRow<Node>[] = [];

  function add(nodes: Node[], parent?: TreeRow<Node>): void {
    for (const node of nodes) {
      const { key, children } = node;
      const byDefault = parent ? nodes.length === 1 : node === top[0] && children.length > 1;
      const open = children.length > 0 ? (chosen.get(key) ?? byDefault) : undefined;
      const toggle = () => choose(new Map(chosen).set(key, !open));
      const row = { node, parent, open, toggle, level: (parent?.level ?? 0) + 1 };
      rows.push(row);
      if (open) add(children, row);
    }
  }
  add(top);

  return {
    rows,
    branchOf: (row: TreeRow<Node>): Branch<TreeRow<Node>> => row,
    keyOf: ({ node }: TreeRow<Node>) => node.key,
    selected: rows.find(({ node }) => node.key === selectedKey),
    onSelect: ({ node }: TreeRow<Node>) => select(node.key),
  };
}
