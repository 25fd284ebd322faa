package dev.jointly.nd4j;

import static org.nd4j.linalg.indexing.NDArrayIndex.all;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;
import static org.nd4j.linalg.indexing.NDArrayIndex.point;

import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.INDArrayIndex;

/** Ways to hold the same entries. What surrounds a view is NaN, so a stray read shows. */
enum Layouts {
  C_ORDER,
  FORTRAN_ORDER,
  PERMUTED,
  MIDDLE_OF_A_STACK,
  EVERY_OTHER_ENTRY,
  FLOATS,
  FORTRAN_FLOATS,
  VIEW_OF_FLOATS,
  HALVES;

  INDArray of(INDArray values) {
    int rank = values.rank();
    int[] reversed = IntStream.range(0, rank).map(axis -> rank - 1 - axis).toArray();
    return switch (this) {
      case C_ORDER -> values.dup('c');
      case FORTRAN_ORDER -> values.dup('f');
      case PERMUTED -> values.permute(reversed).dup('c').permute(reversed);
      case MIDDLE_OF_A_STACK -> {
        long[] shape = LongStream.concat(LongStream.of(3), LongStream.of(values.shape())).toArray();
        INDArrayIndex[] middle = new INDArrayIndex[rank + 1];
        Arrays.setAll(middle, axis -> axis == 0 ? point(1) : all());
        yield Nd4j.valueArrayOf(shape, Double.NaN, DataType.DOUBLE).get(middle).assign(values);
      }
      case EVERY_OTHER_ENTRY -> spread(values, DataType.DOUBLE);
      case FLOATS -> values.castTo(DataType.FLOAT);
      case FORTRAN_FLOATS -> values.castTo(DataType.FLOAT).dup('f');
      case VIEW_OF_FLOATS -> spread(values, DataType.FLOAT);
      case HALVES -> values.castTo(DataType.FLOAT16);
    };
  }

  private static INDArray spread(INDArray values, DataType type) {
    long[] shape = LongStream.of(values.shape()).map(length -> 2 * length + 1).toArray();
    INDArrayIndex[] odd = new INDArrayIndex[shape.length];
    Arrays.setAll(odd, axis -> interval(1, 2, shape[axis]));
    return Nd4j.valueArrayOf(shape, Double.NaN, type).get(odd).assign(values);
  }
}
