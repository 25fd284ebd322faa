package dev.jointly.internal.model;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.engine.graph.Factor;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.text.Words;
import dev.jointly.model.ConditionalTable;
import dev.jointly.model.Probabilities;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The layout of a conditional table, and the checks that turn its entries into a log kernel. */
public final class TableLayout extends ConditionalTable {
  /** A block may miss 1 by 0.01; the excess keeps 0.33 + 0.33 + 0.33 inside. */
  private static final double SUM_TOLERANCE = 0.01 + 1e-9;

  private final Variables variables;
  private final int[] given;
  private final int[] block;
  private final int[] axes;

  TableLayout(Variables variables, int[] given, int[] block) {
    this.variables = variables;
    this.given = given;
    this.block = block;
    axes = IntStream.concat(Arrays.stream(given), Arrays.stream(block)).toArray();
    double cells = 1;
    for (int size : shape()) {
      cells *= size;
    }
    if (cells > MAX_CELLS) {
      throw new BadInputException(
          "the table would have %s cells; the limit is %s"
              .formatted(Words.number(cells), MAX_CELLS));
    }
  }

  /** The model's variables. */
  public Variables variables() {
    return variables;
  }

  /** The variable along each axis, outermost first. */
  public int[] axes() {
    return axes.clone();
  }

  @Override
  public int[] shape() {
    return Arrays.stream(axes).map(v -> variables.get(v).levelNames().size()).toArray();
  }

  @Override
  public int cells() {
    return (int) Tables.cells(axes, variables.levels());
  }

  @Override
  public void requireShape(int[] found) {
    int[] shape = shape();
    if (!Arrays.equals(found, shape)) {
      boolean permuted =
          Arrays.equals(
              Arrays.stream(found).sorted().toArray(), Arrays.stream(shape).sorted().toArray());
      throw new BadInputException(
          "the table has shape %s, but %s call for %s%s"
              .formatted(
                  Arrays.toString(found),
                  "the levels of " + Words.list(variables.names(axes)),
                  Arrays.toString(shape),
                  permuted ? "; it looks transposed" : ""));
    }
  }

  @Override
  public String describe(int cell) {
    return describe(cell, axes);
  }

  LogKernelTable toLogKernel(Probabilities entries) {
    MemorySegment mapped = entries.mapped();
    if (mapped != null) {
      requireCells(mapped.byteSize() / Double.BYTES);
      return toLogKernel(
          new MappedTable(
              mapped,
              axes,
              Optional.ofNullable(entries.lender())
                  .map(lender ->
                      new BorrowedBuffer(mapped, lender, Words.list(variables.names(block))))));
    }
    double[] values = entries.values();
    requireCells(values.length);
    int size = (int) Tables.cells(block, variables.levels());
    double[] sums = blockSums(values, size);
    double[] errors = entries.halfUnits();
    boolean hasZero = false;
    for (int b = 0, cell = 0; b < sums.length; b++) {
      double logSum = sums[b] == 0 ? 0 : Math.log(sums[b]);
      for (int end = cell + size; cell < end; cell++) {
        hasZero |= values[cell] == 0;
        if (errors != null && values[cell] > 0) {
          errors[cell] /= values[cell];
        }
        values[cell] = Math.log(values[cell]) - logSum;
      }
    }
    int[] scope = Tables.varying(axes, variables.levels());
    LogKernelTable piece =
        new LogKernelTable(new Factor(axes, values), errors, entries.relativeError(), hasZero);
    return Arrays.equals(scope, axes)
        ? piece
        : piece.restrict(scope, variables.firstState(), variables.levels());
  }

  /** A table with a zero or a fault is copied to the heap, where its cell can be named. */
  private LogKernelTable toLogKernel(MappedTable mapped) {
    Supplier<LogKernelTable> copy =
        () -> {
          mapped.loan().ifPresent(BorrowedBuffer::requireIntact);
          return toLogKernel(
              new Probabilities(mapped.entries().toArray(ValueLayout.JAVA_DOUBLE), null, 0));
        };
    int size = (int) Tables.cells(block, variables.levels());
    return Scans.suiting(mapped.entries().byteSize())
            .isStochastic(mapped.entries(), size, SUM_TOLERANCE - 1e-10)
        ? new LogKernelTable(
            Tables.varying(axes, variables.levels()), mapped, () -> copy.get().table())
        : copy.get();
  }

  private void requireCells(long found) {
    if (found != cells()) {
      throw new BadInputException(
          "the table has %s entries, but needs %s".formatted(found, cells()));
    }
  }

  private double[] blockSums(double[] values, int size) {
    double[] sums = new double[values.length / size];
    for (int b = 0, cell = 0; b < sums.length; b++) {
      for (int end = cell + size; cell < end; cell++) {
        if (values[cell] < 0 || !Double.isFinite(values[cell])) {
          throw new BadInputException(
              "the entry for %s is %s, but a probability is a number from 0 to 1"
                  .formatted(describe(cell), Words.number(values[cell])));
        }
        sums[b] += values[cell];
      }
    }
    for (int b = 0; b < sums.length; b++) {
      if (!isBlockSum(sums[b])) {
        throw wrongSum(values, size, b, sums[b]);
      }
    }
    if (Arrays.stream(sums).allMatch(sum -> sum == 0)) {
      throw new BadInputException("every entry of the table is 0");
    }
    return sums;
  }

  private BadInputException wrongSum(double[] values, int size, int index, double sum) {
    String hint =
        looksTransposed(values, size)
            ? "The table looks transposed: it sums to 1 along another axis. Nest the 'given'"
                + " variables first and the 'of' variables last"
            : "The table does not look transposed";
    return new BadInputException(
        "the probabilities of %s%s sum to %s, not 1. %s"
            .formatted(
                Words.list(variables.names(block)),
                given.length == 0 ? "" : " given " + describe(index, given),
                Words.number(sum),
                hint));
  }

  private boolean looksTransposed(double[] values, int size) {
    boolean found = sumsToOne(values, size, values.length / size);
    int[] strides = Tables.strides(axes, given, variables.levels());
    for (int axis = 0; axis < given.length; axis++) {
      found |= sumsToOne(values, variables.levels()[given[axis]], strides[axis]);
    }
    return found;
  }

  private static boolean sumsToOne(double[] values, int length, int stride) {
    for (int line = 0; line < values.length / length; line++) {
      int start = line / stride * stride * length + line % stride;
      double sum = 0;
      for (int i = 0; i < length; i++) {
        sum += values[start + i * stride];
      }
      if (!isBlockSum(sum)) {
        return false;
      }
    }
    return true;
  }

  private static boolean isBlockSum(double sum) {
    return sum == 0 || Math.abs(sum - 1) <= SUM_TOLERANCE;
  }

  private String describe(int cell, int[] scope) {
    int[] state = new int[variables.size()];
    Tables.locate(cell, scope, variables.levels(), state);
    return variables.describe(scope, Variables.point(state));
  }
}
