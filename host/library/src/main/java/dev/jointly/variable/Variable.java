package dev.jointly.variable;

import dev.jointly.error.BadInputException;
import java.util.List;

/** A named quantity of a model. */
public record Variable(String name, Domain domain, Role role) {
  /** What a model does with a quantity. */
  public enum Role {
    /** It has a distribution. */
    MODELLED,
    /** It is always conditioned on. */
    COVARIATE,
    /** It is a free symbol, which makes the model a family of models. */
    PARAMETER
  }

  /** A covariate, or else a modelled variable. */
  public Variable(String name, Domain domain, boolean covariate) {
    this(name, domain, covariate ? Role.COVARIATE : Role.MODELLED);
  }

  /** Whether it needs a value before there is a joint, as covariates and parameters do. */
  public boolean covariate() {
    return role != Role.MODELLED;
  }

  /** Whether it has a finite list of levels. */
  public boolean isFinite() {
    return domain instanceof Levels;
  }

  /** Whether it is modelled and ranges over numbers, so that it has to be integrated. */
  public boolean isIntegrated() {
    return role == Role.MODELLED && !isFinite();
  }

  /** Its levels; bad input if it ranges over numbers. */
  public Levels levels() {
    if (domain instanceof Levels levels) {
      return levels;
    }
    throw new BadInputException(name + " ranges over numbers, but a list of levels is needed here");
  }

  /** The names of its levels, in order. */
  public List<String> levelNames() {
    return levels().names();
  }

  /** The coordinate of a written value: see {@link Domain}. */
  public double coordinate(String text) {
    return domain.coordinate(text, name);
  }
}
