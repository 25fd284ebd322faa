package dev.jointly.internal.compatibility.states;

import dev.jointly.internal.model.Conditional;
import dev.jointly.internal.model.LogKernelTable;
import dev.jointly.internal.model.Tables;
import dev.jointly.internal.model.variable.Variables;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A conditional laid over a state space. A <em>condition</em> is a value for each variable that is
 * neither in the block nor summed out. It has a <em>cell</em> for each value of the block. A cell
 * is one state if the conditional is full, and a set of states if it is partial.
 */
public final class ConditionalLayout {
  private final Conditional conditional;
  private final StateSpace space;
  private final int[] block;
  private final int[] conditions;
  private final LogKernelTable table;
  private final double[] logs;
  private final IndexProjection entry;
  private final IndexProjection conditionIndex;
  private final IndexProjection cell;
  private final IndexProjection start;
  private final int[] offsets;

  /** The space must hold every variable of the conditional that can vary. */
  public ConditionalLayout(Conditional conditional, StateSpace space) {
    this.conditional = conditional;
    this.space = space;
    int[] levels = space.levels();
    block = Tables.shared(conditional.block(), space.scope());
    conditions = Tables.without(Tables.without(space.scope(), block), conditional.marginalOver());
    table = NormalisedTable.of(conditional, levels);
    logs = table.table().logValues();
    entry = space.onto(table.scope());
    conditionIndex = space.onto(conditions);
    cell = space.onto(cellScope());
    start = new IndexProjection(conditions, space.scope(), levels);
    offsets = IndexProjection.offsets(block, space.scope(), levels);
  }

  /** Each of the conditionals. */
  public static List<ConditionalLayout> of(List<Conditional> conditionals, StateSpace space) {
    return conditionals.stream()
        .map(conditional -> new ConditionalLayout(conditional, space))
        .toList();
  }

  /** The conditional itself. */
  public Conditional conditional() {
    return conditional;
  }

  /** The variables whose values name a condition. */
  public int[] conditions() {
    return conditions;
  }

  /** The variables whose values name a cell: the conditions, and then the block. */
  public int[] cellScope() {
    return IntStream.concat(Arrays.stream(conditions), Arrays.stream(block)).toArray();
  }

  /** Whether each cell is one state. */
  public boolean isFull() {
    return conditions.length + block.length == space.scope().length;
  }

  /** How many conditions there are. */
  public int conditionCount() {
    return (int) Tables.cells(conditions, space.levels());
  }

  /** How many cells a condition has. */
  public int blockSize() {
    return offsets.length;
  }

  /** The condition that a state meets. */
  public int conditionOf(int state) {
    return conditionIndex.at(state);
  }

  /**
   * The cell that a state is in: its condition times the block's size, plus its value of the block.
   */
  public int cellOf(int state) {
    return cell.at(state);
  }

  /** The first state of the cell for a condition and a value of the block. */
  public int state(int condition, int position) {
    return start.at(condition) + offsets[position];
  }

  /** The log probability that the conditional gives to a state's cell. */
  public double logProbability(int state) {
    return logs[entry.at(state)];
  }

  /** The probability of each cell. */
  public double[] probabilities() {
    double[] probabilities = new double[conditionCount() * blockSize()];
    Arrays.setAll(
        probabilities, c -> Math.exp(logProbability(state(c / blockSize(), c % blockSize()))));
    return probabilities;
  }

  /** Whether the probability of a state's cell is above 0. */
  public boolean allows(int state) {
    return logProbability(state) > Double.NEGATIVE_INFINITY;
  }

  /** Whether a condition has a distribution, and is not one that never occurs. */
  public boolean occurs(int condition) {
    for (int position = 0; position < blockSize(); position++) {
      if (allows(state(condition, position))) {
        return true;
      }
    }
    return false;
  }

  /** How far a written entry may be from the truth: relatively, or absolutely if it is 0. */
  double roundingError(int state) {
    double[] errors = table.errors();
    if (errors != null) {
      return errors[entry.at(state)];
    }
    return conditional.isTable() && allows(state) ? table.commonError() : 0;
  }

  /** How far that rounding can move the log of a positive entry up, or else down. */
  double roundingBound(int state, boolean up) {
    return up ? Math.log1p(roundingError(state)) : -Math.log1p(-Math.min(roundingError(state), 1));
  }

  /** The floating-point error of a formula's logs. */
  double floatingPointError() {
    return conditional.isTable() ? 0 : table.commonError();
  }

  /** "the conditional of a", without its place in the file. */
  public String name() {
    return "the conditional of " + blockName(space.variables(), conditional.block());
  }

  /** A block in messages: "a", or "(a, b)". */
  public static String blockName(Variables variables, int[] block) {
    List<String> names = variables.names(block);
    return names.size() == 1 ? names.getFirst() : "(" + String.join(", ", names) + ")";
  }
}
