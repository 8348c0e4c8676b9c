"""The backward pass, and the orders that students run it in."""

from collections import Counter, deque


def order(has, root, inputs_of):
    """The nodes as backward() takes them."""
    if "breadth first" in has:
        return breadth_first(root, inputs_of, once=False)
    if "breadth first, visited once" in has:
        return breadth_first(root, inputs_of, once=True)
    if "recursion along every path" in has:
        return list(every_path(root, inputs_of))
    if "depth-first preorder" in has:
        return depth_first(root, inputs_of)[0]
    if "order not reversed" in has:
        return depth_first(root, inputs_of)[1]
    if "only the root's rule runs" in has:
        return [root]
    if "rules run when their users are done" in has:
        return by_counting_users(root, inputs_of)
    if "recursive sort" in has:
        return depth_first(root, inputs_of)[1][::-1]
    return sort_with_a_stack(root, inputs_of)[::-1]


def breadth_first(root, inputs_of, once):
    nodes, visited, queue = [], set(), deque([root])
    while queue:
        node = queue.popleft()
        if not (once and node in visited):
            visited.add(node)
            nodes.append(node)
            queue.extend(inputs_of(node))
    return nodes


def every_path(node, inputs_of):
    yield node
    for child in inputs_of(node):
        yield from every_path(child, inputs_of)


def depth_first(root, inputs_of):
    """The nodes in the order that they are entered, and in the order that they are left."""
    entered, left, visited = [], [], set()

    def visit(node):
        if node not in visited:
            visited.add(node)
            entered.append(node)
            for child in inputs_of(node):
                visit(child)
            left.append(node)

    visit(root)
    return entered, left


def sort_with_a_stack(root, inputs_of):
    nodes, visited, stack = [], set(), [(root, False)]
    while stack:
        node, finished = stack.pop()
        if finished:
            nodes.append(node)
        elif node not in visited:
            visited.add(node)
            stack.append((node, True))
            stack.extend((child, False) for child in inputs_of(node))
    return nodes


def by_counting_users(root, inputs_of):
    users = Counter(x for node in breadth_first(root, inputs_of, True) for x in inputs_of(node))
    nodes = [root]
    for node in nodes:
        for child in inputs_of(node):
            users[child] -= 1
            if users[child] == 0:
                nodes.append(child)
    return nodes


def backward(has, root, nodes, inputs_of, step):
    if "second backward raises" in has and root.spent:
        raise RuntimeError("backward() has already run on this graph")
    root.spent = True
    if "backward zeroes first" in has:
        for node in nodes:
            for each in (node, *inputs_of(node)):
                each.grad = 0.0
    if "root's grad not set" not in has:
        root.grad = type(root)(1.0) if "every gradient is a node" in has else 1.0
    if "order kept between passes" in has:
        nodes = type(root).kept = [*nodes, *getattr(type(root), "kept", [])]
    for node in nodes:
        if "every node's grad set to 1" in has:
            node.grad = 1.0
        step(node)
    if "inner gradients not kept" in has:
        for node in nodes:
            if inputs_of(node):
                node.grad = None
