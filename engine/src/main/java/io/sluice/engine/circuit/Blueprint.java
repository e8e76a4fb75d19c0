package io.sluice.engine.circuit;

import com.google.common.hash.Hashing;
import io.sluice.engine.journal.Retention;
import io.sluice.planner.plan.Plan;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What a {@link Circuit} is made from.
 *
 * @param id that of its view or standing query; {@link #CLIENT} for a query that ends with its
 *     input
 * @param changing whether rows leave the result
 * @param kept for a view, how much of a result that only grows it keeps
 * @param views the views that it reads and keeps a copy of, by name
 */
public record Blueprint(
    long id, Plan plan, boolean changing, Optional<Retention> kept, Map<String, Blueprint> views) {
  public static final long CLIENT = 0;

  public static Blueprint ofClient(Plan plan) {
    return new Blueprint(CLIENT, plan, plan.changing(), Optional.empty(), Map.of());
  }

  /** Equal for two blueprints only if one can take over the state of the other. */
  public String fingerprint() {
    StringBuilder text = new StringBuilder(String.join("\n", plan.explain()));
    text.append(plan.columns());
    new TreeMap<>(views).values().forEach(view -> text.append(view.fingerprint()));
    return Hashing.sha256().hashString(text, StandardCharsets.UTF_8).toString();
  }
}
