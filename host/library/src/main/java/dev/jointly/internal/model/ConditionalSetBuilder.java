package dev.jointly.internal.model;

import dev.jointly.error.BadInputException;
import dev.jointly.internal.model.formula.ModelFormula;
import dev.jointly.internal.model.variable.Given;
import dev.jointly.internal.model.variable.Variables;
import dev.jointly.internal.symbolic.expression.Expression;
import dev.jointly.internal.symbolic.expression.Expression.Value;
import dev.jointly.model.ModelBuilder;
import dev.jointly.variable.Domain;
import dev.jointly.variable.Levels;
import dev.jointly.variable.Range;
import dev.jointly.variable.Variable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Builds a {@link ConditionalSet}, and hands it to a function that makes the result. */
public final class ConditionalSetBuilder<M> extends ModelBuilder<M> {
  private final Function<Specification, M> finish;
  private final List<Variable> declared = new ArrayList<>();
  private final List<Conditional> conditionals = new ArrayList<>();
  private final Set<String> coefficients = new HashSet<>();
  private @Nullable Variables variables;
  private @Nullable Tabulator tabulator;

  /** Starts an empty model. */
  public ConditionalSetBuilder(Function<Specification, M> finish) {
    this.finish = finish;
  }

  @Override
  public ConditionalSetBuilder<M> binary(String... names) {
    for (String name : names) {
      variable(name, Levels.BINARY);
    }
    return this;
  }

  @Override
  public ConditionalSetBuilder<M> variable(String name, String... levels) {
    return variable(name, Levels.of(List.of(levels)));
  }

  @Override
  public ConditionalSetBuilder<M> real(String... names) {
    for (String name : names) {
      variable(name, Range.REAL);
    }
    return this;
  }

  @Override
  public ConditionalSetBuilder<M> variable(String name, Domain domain) {
    return declare(new Variable(name, domain, false));
  }

  @Override
  public ConditionalSetBuilder<M> parameters(String... names) {
    for (String name : names) {
      declare(new Variable(name, Range.REAL, Variable.Role.PARAMETER));
    }
    return this;
  }

  @Override
  public ConditionalSetBuilder<M> covariate(String name, String... levels) {
    return covariate(name, Levels.of(List.of(levels)));
  }

  @Override
  public ConditionalSetBuilder<M> covariate(String name, Domain domain) {
    return declare(new Variable(name, domain, true));
  }

  @Override
  public LogKernelBuilder<M> of(String... block) {
    return new LogKernelBuilder<>(this, List.of(block));
  }

  @Override
  public ConditionalSetBuilder<M> formula(String formula, String family) {
    ModelFormula parsed = parse(formula);
    return of(parsed.response()).regression(parsed, family);
  }

  /** A formula in R's rules, in which a dot stands for the other variables and the covariates. */
  public ModelFormula parse(String formula) {
    return ModelFormula.parse(
        formula,
        variables().list().stream()
            .filter(v -> v.role() != Variable.Role.PARAMETER)
            .map(Variable::name)
            .toList());
  }

  @Override
  public M build() {
    if (conditionals.isEmpty()) {
      throw new BadInputException("a model needs at least one conditional");
    }
    Variables all = declared.size() > variables().size() ? Variables.of(declared) : variables();
    return finish.apply(new ConditionalSet(all, List.copyOf(conditionals), Given.none(all)));
  }

  /** The variables and covariates. No more can be declared after this call. */
  public Variables variables() {
    if (variables == null) {
      variables = Variables.of(declared);
    }
    return variables;
  }

  /** A new parameter, which comes after {@link #variables} and has a name of its own. */
  Expression parameter(String wanted, Range range) {
    String name = wanted;
    for (int copy = 2; variables().find(name) >= 0 || !coefficients.add(name); copy++) {
      name = wanted + "." + copy;
    }
    declared.add(new Variable(name, range, Variable.Role.PARAMETER));
    return new Value(declared.size() - 1, range);
  }

  /** A variable or a parameter, even a new one. */
  Variable declared(int index) {
    return declared.get(index);
  }

  Tabulator tabulator() {
    if (tabulator == null) {
      tabulator = new Tabulator(variables(), Given.none(variables()));
    }
    return tabulator;
  }

  ConditionalSetBuilder<M> add(Conditional conditional) {
    conditionals.add(conditional);
    return this;
  }

  private ConditionalSetBuilder<M> declare(Variable variable) {
    if (variables != null) {
      throw new BadInputException("declare " + variable.name() + " before the first conditional");
    }
    declared.add(variable);
    return this;
  }
}
