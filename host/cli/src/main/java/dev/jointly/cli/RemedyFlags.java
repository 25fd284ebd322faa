package dev.jointly.cli;

import dev.jointly.error.JointlyException;
import dev.jointly.error.Remedy;

/** Words a failure's remedies as the flags that apply them. */
final class RemedyFlags {
  private RemedyFlags() {}

  static String message(JointlyException failure) {
    return failure.message().format(RemedyFlags::flag);
  }

  static String flag(Remedy remedy) {
    return switch (remedy) {
      case RAISE_TIME_LIMIT -> Option.MAX_TIME.flag();
      case RAISE_MEMORY_CAP, LOWER_MEMORY_CAP -> Option.MAX_MEMORY.flag();
      case AUTOMATIC_BACKEND -> Option.BACKEND.flag() + " auto";
      case DROP_CHECKPOINT -> Option.CHECKPOINT.flag();
      case FIX_VARIABLES -> Option.GIVEN.flag();
      case CHOOSE_ORDER -> Option.ORDER.flag();
      case LOOSEN_ACCURACY, RAISE_STANDARD_ERROR -> Option.ACCURACY.flag();
      case ASSUME_COMPATIBLE -> Option.ASSUME_COMPATIBLE.flag();
      case ASSUME_PROPER -> Option.ASSUME_PROPER.flag();
      case ESTIMATE -> Option.ESTIMATE.flag();
      case USE_PSEUDO_LIKELIHOOD -> Option.METHOD.flag() + " pseudo";
      case NAME_EDGES -> Option.GRAPH.flag();
      case FIX_DRAWS -> Option.DRAWS.flag();
    };
  }
}
