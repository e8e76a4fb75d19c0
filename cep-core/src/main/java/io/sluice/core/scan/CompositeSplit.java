package io.sluice.core.scan;

import io.sluice.core.batch.Batch;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.OptionalLong;

/** A split that is only its parts, one after the other. */
public abstract class CompositeSplit implements Split {
  public static Split of(List<Split> parts) {
    return new CompositeSplit() {
      @Override
      protected List<Split> partsPassing(ScanFilter filter) {
        return parts.stream().filter(part -> filter.mayPass(part::statistics)).toList();
      }
    };
  }

  protected abstract List<Split> partsPassing(ScanFilter filter);

  @Override
  public final Optional<List<Split>> parts(ScanFilter filter) {
    return Optional.of(partsPassing(filter));
  }

  @Override
  public final Iterator<Batch> read(ScanFilter filter, boolean timed) {
    Iterator<Split> parts = partsPassing(filter).iterator();
    return new Iterator<>() {
      private Iterator<Batch> current = Collections.emptyIterator();

      @Override
      public boolean hasNext() {
        while (!current.hasNext() && parts.hasNext()) {
          current = parts.next().read(filter, timed);
        }
        return current.hasNext();
      }

      @Override
      public Batch next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        return current.next();
      }
    };
  }

  @Override
  public OptionalLong rows() {
    long rows = 0;
    for (Split part : partsPassing(ScanFilter.NONE)) {
      OptionalLong known = part.rows();
      if (known.isEmpty()) {
        return known;
      }
      rows += known.getAsLong();
    }
    return OptionalLong.of(rows);
  }
}
