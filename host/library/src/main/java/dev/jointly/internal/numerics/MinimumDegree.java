package dev.jointly.internal.numerics;

import java.util.Arrays;
import org.ejml.data.DMatrixSparseCSC;

/**
 * An approximate minimum degree order, which limits the fill-in of a Cholesky factor. It works on
 * the quotient graph: an eliminated row becomes a clique of its neighbours, which is stored as a
 * list and never as edges, and degrees are upper bounds.
 */
final class MinimumDegree {
  private final int size;

  /** For each row its plain neighbours, and after them the cliques that it belongs to. */
  private final int[][] lists;

  private final int[] neighbours;
  private final int[] lengths;

  /** The members of the clique that each eliminated row left; none once it is absorbed. */
  private final int[][] members;

  /** How many of a clique's members are outside the newest clique. */
  private final int[] outside;

  private final int[] seenBy;
  private final int[] degrees;
  private final int[] heads;
  private final int[] next;
  private final int[] previous;
  private final int[] scratch;
  private final int[] order;
  private int placed;
  private int minDegree;

  private MinimumDegree(int size) {
    this.size = size;
    lists = new int[size][];
    members = new int[size][0];
    neighbours = new int[size];
    lengths = new int[size];
    outside = new int[size];
    degrees = new int[size];
    next = new int[size];
    previous = new int[size];
    scratch = new int[size];
    order = new int[size];
    seenBy = new int[size];
    heads = new int[size + 1];
    Arrays.fill(seenBy, -1);
    Arrays.fill(heads, -1);
  }

  /** The rows in their order of elimination, for a matrix that lists each pair once. */
  static int[] order(DMatrixSparseCSC triangle) {
    MinimumDegree search = new MinimumDegree(triangle.numCols);
    int sparse = search.read(triangle);
    while (search.placed < sparse) {
      search.eliminate();
    }
    return search.order;
  }

  /** Rows with very many neighbours go last, unsearched. Returns the number of the others. */
  private int read(DMatrixSparseCSC triangle) {
    for (int column = 0; column < size; column++) {
      for (int p = triangle.col_idx[column]; p < triangle.col_idx[column + 1]; p++) {
        degrees[column]++;
        degrees[triangle.nz_rows[p]]++;
      }
    }
    double dense = 10 * Math.sqrt(size);
    Arrays.setAll(lists, row -> new int[degrees[row] > dense ? 0 : degrees[row]]);
    for (int column = 0; column < size; column++) {
      for (int p = triangle.col_idx[column]; p < triangle.col_idx[column + 1]; p++) {
        int row = triangle.nz_rows[p];
        if (row != column && degrees[row] <= dense && degrees[column] <= dense) {
          lists[row][neighbours[row]++] = column;
          lists[column][neighbours[column]++] = row;
        }
      }
    }
    int sparse = size;
    for (int row = size - 1; row >= 0; row--) {
      lengths[row] = neighbours[row];
      if (degrees[row] > dense) {
        order[--sparse] = row;
      } else {
        enqueue(row, neighbours[row]);
      }
    }
    return sparse;
  }

  private void eliminate() {
    while (heads[minDegree] < 0) {
      minDegree++;
    }
    int pivot = heads[minDegree];
    dequeue(pivot);
    order[placed++] = pivot;
    int count = gather(pivot);
    for (int i = 0; i < count; i++) {
      int row = scratch[i];
      dequeue(row);
      for (int p = neighbours[row]; p < lengths[row]; p++) {
        int clique = lists[row][p];
        outside[clique] = (seenBy[clique] == pivot ? outside[clique] : members[clique].length) - 1;
        seenBy[clique] = pivot;
      }
    }
    int left = 0;
    for (int i = 0; i < count; i++) {
      int row = scratch[i];
      degrees[row] = prune(row, pivot);
      if (degrees[row] == 0) {
        // It meets only the new clique, so it can follow the pivot at no cost.
        order[placed++] = row;
      } else {
        scratch[left++] = row;
      }
    }
    members[pivot] = Arrays.copyOf(scratch, left);
    for (int row : members[pivot]) {
      enqueue(row, (int) Math.min(size - placed, degrees[row] + left - 1L));
    }
  }

  /** Lists the pivot's neighbours in the scratch array, absorbing its cliques, and counts them. */
  private int gather(int pivot) {
    int count = 0;
    seenBy[pivot] = pivot;
    for (int p = 0; p < lengths[pivot]; p++) {
      int entry = lists[pivot][p];
      for (int row : p < neighbours[pivot] ? new int[] {entry} : members[entry]) {
        if (seenBy[row] != pivot) {
          seenBy[row] = pivot;
          scratch[count++] = row;
        }
      }
      members[entry] = new int[0];
    }
    return count;
  }

  /** Drops what the pivot's clique now covers, and bounds the row's degree outside that clique. */
  private int prune(int row, int pivot) {
    int[] list = lists[row];
    int kept = 0;
    for (int p = 0; p < neighbours[row]; p++) {
      if (seenBy[list[p]] != pivot) {
        list[kept++] = list[p];
      }
    }
    int plain = kept;
    long degree = plain;
    for (int p = neighbours[row]; p < lengths[row]; p++) {
      if (outside[list[p]] > 0) {
        degree += outside[list[p]];
        list[kept++] = list[p];
      }
    }
    list[kept++] = pivot;
    neighbours[row] = plain;
    lengths[row] = kept;
    return (int) Math.min(size, degree);
  }

  private void enqueue(int row, int degree) {
    degrees[row] = degree;
    previous[row] = -1;
    next[row] = heads[degree];
    if (heads[degree] >= 0) {
      previous[heads[degree]] = row;
    }
    heads[degree] = row;
    minDegree = Math.min(minDegree, degree);
  }

  private void dequeue(int row) {
    if (previous[row] < 0) {
      heads[degrees[row]] = next[row];
    } else {
      next[previous[row]] = next[row];
    }
    if (next[row] >= 0) {
      previous[next[row]] = previous[row];
    }
  }
}
