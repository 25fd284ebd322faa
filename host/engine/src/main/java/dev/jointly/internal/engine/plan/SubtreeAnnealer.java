package dev.jointly.internal.engine.plan;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * A connected part of a tree, with few enough variables for its scopes to be short sets of bits.
 * Its products are regrouped by simulated annealing, in moves from ((a·b)·c) to ((a·c)·b). That
 * finds sums over several variables at once, which write far smaller tables than an order of
 * elimination does.
 */
final class SubtreeAnnealer {
  /** What writing an entry and reading it back costs, in the terms of a deep product. */
  static final double WRITE = 12;

  static final double SECONDS_PER_TERM = 0.07e-9;

  /** A search shorter than this finds nothing. */
  static final double MIN_SECONDS = 50e-6;

  private static final int MAX_VARIABLES = 192;
  private static final double SECONDS_PER_MOVE = 20e-9;
  private static final int MIN_SWEEPS = 8;

  /** Past this many sweeps, several coolings find more than a longer one. */
  private static final int LONGEST_COOLING = 1024;

  /** A move that makes two products dearer by this share is taken about one time in three. */
  private static final double START_TEMPERATURE = 0.4;

  private static final double END_TEMPERATURE = 0.08;

  /** Quantiles of the exponential distribution. */
  private static final double[] NOISE = new double[256];

  static {
    Arrays.setAll(NOISE, i -> -StrictMath.log((i + 0.5) / NOISE.length));
  }

  private final Structure structure;

  /** The region's products, and then the tables that they start from. */
  private final List<Branch> branches = new ArrayList<>();

  private final int products;
  private final int[] variables;
  private final int words;
  private final long[] sets;
  private final int[] children;
  private final double[] sizes;
  private final double[] terms;

  /** For each run of bits in one word whose variables have equal levels: its word and mask. */
  private final int[] runWords;

  private final long[] runMasks;
  private final double[][] runPowers;

  /** Grows from a product, by its costliest neighbours. The marks are zero before and after. */
  SubtreeAnnealer(Structure structure, Branch start, int[] marks) {
    this.structure = structure;
    variables = grow(start, marks);
    products = branches.size();
    children = new int[2 * products];
    for (int i = 0; i < children.length; i++) {
      Branch child = branches.get(i / 2).children[i % 2];
      boolean inside =
          child.index >= 0 && child.index < products && branches.get(child.index).equals(child);
      children[i] = inside ? child.index : branches.size();
      if (!inside) {
        branches.add(child);
      }
    }
    words = Math.ceilDiv(variables.length, Long.SIZE);
    sets = new long[words * (branches.size() + 1)];
    for (int bit = 0; bit < variables.length; bit++) {
      marks[variables[bit]] = bit;
    }
    for (int b = 0; b < branches.size(); b++) {
      for (int variable : branches.get(b).scope) {
        sets[b * words + marks[variable] / Long.SIZE] |= 1L << marks[variable];
      }
    }
    int[] starts = IntStream.range(0, variables.length).filter(this::startsRun).toArray();
    runWords = new int[starts.length];
    runMasks = new long[starts.length];
    runPowers = new double[starts.length][Long.SIZE + 1];
    for (int bit = 0, run = -1; bit < variables.length; bit++) {
      marks[variables[bit]] = 0;
      run += startsRun(bit) ? 1 : 0;
      runWords[run] = bit / Long.SIZE;
      runMasks[run] |= 1L << bit;
      runPowers[run][0] = 1;
      int count = bit - starts[run];
      runPowers[run][count + 1] = runPowers[run][count] * structure.levels[variables[bit]];
    }
    sizes = new double[products];
    terms = new double[products];
    for (int p = 0; p < products; p++) {
      sizes[p] = states(p, p);
      terms[p] = states(children[2 * p], children[2 * p + 1]);
    }
  }

  private boolean startsRun(int bit) {
    return bit % Long.SIZE == 0
        || structure.levels[variables[bit]] != structure.levels[variables[bit - 1]];
  }

  /** Takes products, and returns their variables by ascending levels. */
  private int[] grow(Branch start, int[] marks) {
    List<Long> found = new ArrayList<>();
    PriorityQueue<Branch> near = new PriorityQueue<>((a, b) -> Double.compare(b.cost, a.cost));
    near.add(start);
    while (!near.isEmpty() && found.size() < MAX_VARIABLES - 8) {
      Branch product = near.remove();
      product.index = branches.size();
      branches.add(product);
      for (Branch child : product.children) {
        for (int variable : child.scope) {
          if (marks[variable]++ == 0) {
            found.add((long) structure.levels[variable] << 32 | variable);
          }
        }
        if (child.children.length > 0 && child.index < 0) {
          near.add(child);
        }
      }
      if (product.parent != null && product.parent.index < 0) {
        near.add(product.parent);
      }
    }
    return found.stream().sorted().mapToInt(Long::intValue).toArray();
  }

  /** How many states two sets have together. */
  private double states(int a, int b) {
    double states = 1;
    for (int run = 0; run < runWords.length; run++) {
      long union = sets[a * words + runWords[run]] | sets[b * words + runWords[run]];
      states *= runPowers[run][Long.bitCount(union & runMasks[run])];
    }
    return states;
  }

  private double cost() {
    double cost = 0;
    for (int p = 0; p < products; p++) {
      cost += terms[p] + WRITE * sizes[p];
    }
    return cost;
  }

  /** Searches for so many seconds for each term of cost, and returns whether the tree changed. */
  boolean anneal(double secondsPerTerm) {
    double least = cost();
    double sweepSeconds = products * SECONDS_PER_MOVE * (1 + runWords.length / 4.0);
    SplittableRandom random = new SplittableRandom(0);
    boolean changed = false;
    // Each gain shortens the search, which is only worth a share of what is left to save.
    for (double spent = 0; ; ) {
      double seconds = least * secondsPerTerm - spent;
      int sweeps = (int) Math.min(seconds / sweepSeconds, LONGEST_COOLING);
      if (sweeps < MIN_SWEEPS || seconds < Math.max(MIN_SECONDS, spent / 64)) {
        return changed;
      }
      for (int sweep = 1; sweep <= sweeps; sweep++) {
        double left = 1 - (double) sweep / sweeps;
        sweep(
            random,
            sweeps - sweep < 3
                ? 0
                : END_TEMPERATURE + (START_TEMPERATURE - END_TEMPERATURE) * left);
      }
      spent += sweeps * sweepSeconds;
      if (cost() < least) {
        least = cost();
        changed = true;
        keep();
      }
    }
  }

  private void keep() {
    for (int p = 0; p < products; p++) {
      Branch product = branches.get(p);
      product.scope = scope(p);
      product.adopt(0, branches.get(children[2 * p]));
      product.adopt(1, branches.get(children[2 * p + 1]));
    }
  }

  private void sweep(SplittableRandom random, double temperature) {
    for (int p = 0; p < products; p++) {
      int bits = random.nextInt();
      int side = children[2 * p + (bits & 1)] < products ? bits & 1 : ~bits & 1;
      if (children[2 * p + side] < products) {
        move(p, side, bits >> 1 & 1, 1 + temperature * NOISE[bits >>> 24]);
      }
    }
  }

  /** Swaps a product's child with a grandchild, unless the cost grows by more than a factor. */
  private void move(int top, int side, int swapped, double factor) {
    int middle = children[2 * top + side];
    int c = children[2 * top + 1 - side];
    int b = children[2 * middle + swapped];
    int a = children[2 * middle + 1 - swapped];
    int trial = branches.size();
    for (int w = 0; w < words; w++) {
      sets[trial * words + w] =
          (sets[a * words + w] | sets[c * words + w])
              & (sets[b * words + w] | sets[top * words + w]);
    }
    double size = states(trial, trial);
    double inner = states(a, c);
    double outer = states(trial, b);
    if (inner + outer + WRITE * size
        < factor * (terms[middle] + terms[top] + WRITE * sizes[middle])) {
      for (int w = 0; w < words; w++) {
        sets[middle * words + w] = sets[trial * words + w];
      }
      children[2 * middle + swapped] = c;
      children[2 * top + 1 - side] = b;
      sizes[middle] = size;
      terms[middle] = inner;
      terms[top] = outer;
    }
  }

  private int[] scope(int product) {
    int[] scope = new int[variables.length];
    int count = 0;
    for (int w = 0; w < words; w++) {
      for (long rest = sets[product * words + w]; rest != 0; rest &= rest - 1) {
        scope[count++] = variables[w * Long.SIZE + Long.numberOfTrailingZeros(rest)];
      }
    }
    return Arrays.copyOf(scope, count);
  }
}
