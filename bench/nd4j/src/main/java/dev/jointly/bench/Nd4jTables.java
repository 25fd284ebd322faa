package dev.jointly.bench;

import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** What the ND4J peers share. */
final class Nd4jTables {
  private Nd4jTables() {}

  /** A row for each state of some binary variables, of which variable i is bit i. */
  static INDArray states(int count) {
    double[][] states = new double[1 << count][count];
    for (int state = 0; state < states.length; state++) {
      for (int bit = 0; bit < count; bit++) {
        states[state][bit] = (state >> bit) & 1;
      }
    }
    return Nd4j.createFromArray(states);
  }
}
