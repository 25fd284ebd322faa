/** Plans and runs sums over factor graphs. Its API is the few types that the library's shows. */
@SuppressWarnings("module") // The modules that it exports to are compiled later.
module dev.jointly.engine {
  requires transitive dev.jointly.kernels;
  requires org.apache.commons.numbers.core;

  exports dev.jointly.error;
  exports dev.jointly.plan;
  exports dev.jointly.schedule;
  exports dev.jointly.internal.engine.batch to
      dev.jointly;
  exports dev.jointly.internal.engine.checkpoint to
      dev.jointly;
  exports dev.jointly.internal.engine.graph to
      dev.jointly;
  exports dev.jointly.internal.engine.moments to
      dev.jointly;
  exports dev.jointly.internal.engine.plan to
      dev.jointly;
  exports dev.jointly.internal.engine.run to
      dev.jointly;
  exports dev.jointly.internal.engine.schedule to
      dev.jointly;
  exports dev.jointly.internal.engine.strip to
      dev.jointly;
  exports dev.jointly.internal.files to
      dev.jointly,
      dev.jointly.report;
  exports dev.jointly.internal.text to
      dev.jointly,
      dev.jointly.nd4j,
      dev.jointly.report;

  uses dev.jointly.kernels.Backend;
}
