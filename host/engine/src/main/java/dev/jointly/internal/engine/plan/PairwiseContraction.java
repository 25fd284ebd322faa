package dev.jointly.internal.engine.plan;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Multiplies a group of tables two at a time, so that few of the products are as large as the last.
 * Sets of the group's variables are bit masks here.
 */
final class PairwiseContraction {
  /** Factors are added up in one leaf while its entries times their number stay below this. */
  static final double LEAF_WORK = 1024;

  private record Item(Node node, long mask) {}

  private final Structure structure;
  private final int[] axes;
  private final double leafWork;

  /** Works on at most 63 variables, listed in the order that every table follows. */
  PairwiseContraction(Structure structure, int[] axes) {
    this(structure, axes, LEAF_WORK);
  }

  /** The same, with another limit in place of {@link #LEAF_WORK}. */
  PairwiseContraction(Structure structure, int[] axes, double leafWork) {
    this.structure = structure;
    this.leafWork = leafWork;
    this.axes = axes;
  }

  /** The product of the nodes, summed or spread to be over exactly {@code scope}. */
  Node multiply(List<Node> nodes, int[] scope) {
    Map<Long, List<Node>> byMask = new LinkedHashMap<>();
    for (Node node : nodes) {
      byMask.computeIfAbsent(mask(node.scope), _ -> new ArrayList<>()).add(node);
    }
    List<Item> items = new ArrayList<>();
    byMask.forEach((mask, alike) -> items.add(chain(alike, mask)));
    return multiply(items, mask(scope)).node;
  }

  /** Multiplies nodes over the same variables one after another, so that few are alive at once. */
  private Item chain(List<Node> alike, long mask) {
    List<Item> leaves = new ArrayList<>();
    Item product = null;
    for (Node node : alike) {
      Item item = new Item(node, mask);
      if (node.operation instanceof Node.Leaf) {
        leaves.add(item);
      } else {
        product = product == null ? item : pair(product, item, mask);
      }
    }
    if (product == null) {
      return leaf(leaves, mask);
    }
    return leaves.isEmpty() ? product : pair(product, leaf(leaves, mask), mask);
  }

  private Item multiply(List<Item> items, long out) {
    long union = union(items);
    if (items.size() > 1 && !fitOneLeaf(items)) {
      long apart = bestSplit(items, union);
      Item largest = largest(items);
      List<Item> left = new ArrayList<>();
      List<Item> right = new ArrayList<>();
      for (Item item : items) {
        boolean isLeft = apart == 0 ? item.mask == largest.mask : (item.mask & apart) == 0;
        (isLeft ? left : right).add(item);
      }
      return pair(multiply(left, union(left)), multiply(right, union(right)), out);
    }
    Item only = items.size() == 1 ? items.getFirst() : leaf(items, union);
    return out == union ? only : pair(leaf(List.of(), 0), only, out);
  }

  private boolean fitOneLeaf(List<Item> items) {
    for (Item item : items) {
      if (!(item.node.operation instanceof Node.Leaf)) {
        return false;
      }
    }
    return size(union(items)) * items.size() <= leafWork;
  }

  /**
   * Grows a set of variables, each time by the one that draws in the fewest others, and returns the
   * set that best parts the items into those with one of them and those without. Returns the empty
   * set if taking the largest item alone is better.
   */
  private long bestSplit(List<Item> items, long union) {
    long largest = largest(items).mask;
    long[] reach = new long[axes.length];
    long others = 0;
    for (Item item : items) {
      others |= item.mask == largest ? 0 : item.mask;
      for (long rest = item.mask; rest != 0; rest &= rest - 1) {
        reach[Long.numberOfTrailingZeros(rest)] |= item.mask;
      }
    }
    double least = cost(others, items.size() - 1, union);
    long best = 0;
    long apart = 0;
    long drawn = 0;
    while (items.size() > 2 && Long.bitCount(apart) < Long.bitCount(union) / 2) {
      int next = -1;
      for (long rest = union & ~apart; rest != 0; rest &= rest - 1) {
        int axis = Long.numberOfTrailingZeros(rest);
        if (next < 0 || Long.bitCount(drawn | reach[axis]) < Long.bitCount(drawn | reach[next])) {
          next = axis;
        }
      }
      apart |= 1L << next;
      drawn |= reach[next];
      long without = 0;
      int count = 0;
      for (Item item : items) {
        if ((item.mask & apart) == 0) {
          without |= item.mask;
          count++;
        }
      }
      double cost = cost(without, count, union) + cost(drawn, items.size() - count, union);
      if (count > 0 && cost < least) {
        least = cost;
        best = apart;
      }
    }
    return best;
  }

  /** A side that is as wide as the whole is likely to need one such product for each few items. */
  private double cost(long mask, int items, long union) {
    return items == 1 ? 0 : size(mask) * (mask == union ? 1 + Math.min(items, 64) / 64.0 : 1);
  }

  private Item largest(List<Item> items) {
    Item largest = items.getFirst();
    for (Item item : items) {
      largest = size(item.mask) > size(largest.mask) ? item : largest;
    }
    return largest;
  }

  private Item leaf(List<Item> items, long mask) {
    if (items.size() == 1) {
      return items.getFirst();
    }
    int count = 0;
    for (Item item : items) {
      count += factors(item).length;
    }
    int[] factors = new int[count];
    for (Item item : items.reversed()) {
      count -= factors(item).length;
      System.arraycopy(factors(item), 0, factors, count, factors(item).length);
    }
    return new Item(new Node(new Node.Leaf(factors), variables(mask), size(mask)), mask);
  }

  private static int[] factors(Item leaf) {
    return ((Node.Leaf) leaf.node.operation).factors();
  }

  private Item pair(Item left, Item right, long out) {
    Node.Multiply operation = new Node.Multiply(variables(left.mask | right.mask | out));
    return new Item(new Node(operation, variables(out), size(out), left.node, right.node), out);
  }

  private static long union(List<Item> items) {
    long union = 0;
    for (Item item : items) {
      union |= item.mask;
    }
    return union;
  }

  private long mask(int[] scope) {
    long mask = 0;
    int axis = 0;
    for (int variable : scope) {
      while (axes[axis] != variable) {
        axis++;
      }
      mask |= 1L << axis;
    }
    return mask;
  }

  private int[] variables(long mask) {
    int[] variables = new int[Long.bitCount(mask)];
    for (int i = 0; mask != 0; mask &= mask - 1) {
      variables[i++] = axes[Long.numberOfTrailingZeros(mask)];
    }
    return variables;
  }

  private double size(long mask) {
    double size = 1;
    for (; mask != 0; mask &= mask - 1) {
      size *= structure.levels[axes[Long.numberOfTrailingZeros(mask)]];
    }
    return size;
  }
}
