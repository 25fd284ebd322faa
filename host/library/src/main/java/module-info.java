/** Checks conditionally specified models, computes their joint distributions, and fits them. */
// The report module is compiled later, and EJML and uniVocity have no descriptors.
@SuppressWarnings({"module", "requires-automatic"})
module dev.jointly {
  requires transitive dev.jointly.engine;
  requires ejml.core;
  requires ejml.ddense;
  requires ejml.dsparse;
  requires jdk.management;
  requires ojalgo;
  requires org.apache.commons.numbers.core;
  requires org.apache.commons.numbers.gamma;
  requires org.apache.commons.statistics.distribution;
  requires org.snakeyaml.engine;
  requires univocity.parsers;

  exports dev.jointly;
  exports dev.jointly.antedependence;
  exports dev.jointly.fit;
  exports dev.jointly.gibbs;
  exports dev.jointly.mcmc;
  exports dev.jointly.model;
  exports dev.jointly.oddsratio;
  exports dev.jointly.repair;
  exports dev.jointly.variable;
  exports dev.jointly.internal.fit to
      dev.jointly.report;
}
