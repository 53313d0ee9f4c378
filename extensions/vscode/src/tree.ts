import * as vscode from "vscode";
import { debounced, keep, rangeOf } from "./editor";

export class Node extends vscode.TreeItem {
  children: Node[] = [];

  constructor(label: string, look: Partial<vscode.TreeItem> = {}) {
    super(label);
    Object.assign(this, look);
  }

  with(children: Node[]): this {
    this.children = children;
    if (children.length > 0) this.collapsibleState ||= vscode.TreeItemCollapsibleState.Expanded;
    return this;
  }
}

export function opening(uri: string, line = 1): vscode.Command {
  return { title: "Open", command: "vscode.open", arguments: [vscode.Uri.parse(uri), { selection: rangeOf(line) }] };
}

/** A side bar view of nodes that are all made at once. */
export class Tree implements vscode.TreeDataProvider<Node> {
  private readonly changed = keep(new vscode.EventEmitter<void>());
  readonly onDidChangeTreeData = this.changed.event;
  readonly view: vscode.TreeView<Node>;
  private roots: Node[] = [];

  constructor(id: string) {
    this.view = keep(vscode.window.createTreeView(id, { treeDataProvider: this }));
    // VS Code can lose rows if a change reaches it while the view opens, so it is drawn again after that.
    keep(this.view.onDidChangeVisibility(debounced(400, () => this.view.visible && this.changed.fire())));
  }

  show(roots: Node[]): void {
    this.roots = roots;
    this.changed.fire();
  }

  getTreeItem(node: Node): Node {
    return node;
  }

  getChildren(node?: Node): Node[] {
    return node?.children ?? this.roots;
  }
}
