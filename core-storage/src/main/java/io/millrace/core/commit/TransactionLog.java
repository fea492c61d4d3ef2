package io.millrace.core.commit;

import io.millrace.core.io.Storage;
import io.millrace.core.io.StorageException;
import io.millrace.core.metadata.Snapshot;
import io.millrace.core.store.SideState;
import io.millrace.core.store.TableStore;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * Tells which versions of each application a branch holds, as of any snapshot or tag. The snapshots
 * are the record. Since another engine may expire them, each receipt is also copied to a directory
 * named by the application's hash, where it stays while a snapshot or a tag depends on it.
 */
public record TransactionLog(TableStore table) {
  /** What an application's writer must know after a restore from a backup. */
  public static final List<SideState<?>> OF_BACKUPS = List.of(Admission.RESTORED, Admission.EMPTY);

  private static final String DIRECTORY = "applications";

  /** An application's copies are thinned out once in so many snapshots. */
  private static final int PRUNING_INTERVAL = 32;

  /** The application's state in the newest snapshot, which is {@code base}. */
  Receipt current(String application, @Nullable Snapshot base) {
    Optional<Receipt> live = inSnapshots(application, base, any -> true);
    Optional<Head> head = head(key(application)).find();
    if (live.isEmpty() || head.filter(last -> last.snapshot == live.get().snapshot()).isEmpty()) {
      forgetUndone(key(application));
      head = head(key(application)).find();
    }
    return withLosses(
        live.or(() -> inCopies(application, base, any -> true))
            .orElse(Receipt.none(application, 0)),
        head);
  }

  /** The receipt of one version, if that is still on record. */
  Optional<Receipt> find(String application, @Nullable Snapshot base, long version) {
    Predicate<Receipt> isReached = receipt -> receipt.version() <= version;
    return inSnapshots(application, base, isReached)
        .or(() -> inCopies(application, base, isReached))
        .filter(receipt -> receipt.version() == version);
  }

  /** Whether a version is known to be lost. It reads no snapshot. */
  boolean hasLosses(String application) {
    return head(key(application)).find().filter(last -> !last.missing.isEmpty()).isPresent();
  }

  /** Copies the receipts of a commit that has just been made. */
  void record(Snapshot commit) {
    forEachReceipt(
        commit,
        (key, copy) -> {
          copies(key).put(commit.id(), copy);
          head(key)
              .put(
                  new Head(
                      commit.id(), receiptIn(copy, key).map(Receipt::missing).orElse(List.of())));
        });
  }

  /** Makes sure that the log will know of a commit once its snapshot has expired. */
  public void remember(Snapshot commit) {
    forEachReceipt(
        commit,
        (key, copy) -> {
          SideState.Notes<Snapshot> copies = copies(key);
          try {
            if (!table.storage().exists(copies.file(commit.id()))) {
              copies.create(commit.id(), copy);
            }
          } catch (StorageException e) {
            // Expiry has to work on a full disk, and only the newest is indispensable.
            if (copies.ids().stream().noneMatch(id -> id > commit.id())) {
              throw e;
            }
          }
        });
  }

  /** Gives another copy of the branch what its tags and its commits up to an id depend on. */
  public void copyTo(TableStore other, long lastId) {
    for (String key : keys()) {
      SideState.Notes<Snapshot> target = new TransactionLog(other).copies(key);
      Set<Long> wanted =
          around(
              copies(key).ids(), table.snapshots().earliest().map(Snapshot::id).orElse(0L), lastId);
      wanted.removeAll(Set.copyOf(target.ids()));
      wanted.stream()
          .filter(id -> id <= lastId)
          .flatMap(id -> copies(key).find(id).stream())
          .filter(this::stands)
          .forEach(copy -> target.create(copy.id(), copy));
    }
  }

  /** Gives a new branch the versions of the snapshot with which it begins. */
  public void bequeath(TableStore branch, Snapshot first) {
    List<Snapshot> history = history(0, first);
    for (String application : applicationsIn(history)) {
      Receipt state = stateOf(application, history, first.id());
      if (state.version() != Receipt.NONE) {
        new TransactionLog(branch)
            .copies(key(application))
            .put(
                first.id(),
                state.at(first.id(), 0, isSure(state, first.id())).addedTo(first, Map.of()));
      }
    }
  }

  /**
   * For each base, the properties of the commit that gives this branch the state of {@code target}.
   * They name only the applications that it changes.
   *
   * @param source the branch of the target
   * @param shared the last snapshot of this branch whose versions the target has
   */
  public Function<@Nullable Snapshot, Map<String, String>> restoring(
      TableStore source, Snapshot target, @Nullable Snapshot shared) {
    List<Snapshot> theirs =
        source.branch().equals(table.branch())
            ? List.of()
            : new TransactionLog(source).history(0, target);
    long since = shared == null ? 0 : shared.id();
    List<Snapshot> own = history(0, shared);
    AtomicLong read = new AtomicLong(since);
    return base -> {
      long baseId = base == null ? 0 : base.id();
      own.addAll(history(read.get(), base));
      read.set(baseId);
      Map<String, String> properties = new HashMap<>();
      for (String application :
          applicationsIn(Stream.concat(own.stream(), theirs.stream()).toList())) {
        Receipt now = withLosses(stateOf(application, own, baseId), head(key(application)).find());
        Receipt then = stateOf(application, theirs, target.id());
        boolean isSure = true;
        if (then.snapshot() == 0) {
          then = stateOf(application, own, since);
          isSure = isSure(then, since);
        }
        Stream<Receipt> later =
            receiptsOf(application, own).filter(each -> each.snapshot() > since);
        Receipt next = then.lacking(Stream.concat(later, Stream.of(now)).flatMap(Receipt::seen));
        if (next.origin() != now.origin()
            || next.version() != now.version()
            || !next.missing().equals(now.missing())) {
          properties.putAll(next.at(baseId + 1, now.snapshot(), isSure).toProperty());
        }
      }
      return properties;
    };
  }

  /**
   * Notes that the branch went back to a snapshot by a restore, without these commits and maybe
   * more.
   */
  public void restoredTo(long snapshotId, List<Snapshot> undone) {
    Admission.RESTORED.in(table).put(new Admission.Restore(snapshotId));
    for (String application : applicationsIn(undone)) {
      noteLost(key(application), snapshotId, receiptsOf(application, undone));
    }
  }

  /** Gives up the commits after a snapshot, whose ids are about to be used again. */
  public void forgetAfter(long snapshotId) {
    keys().forEach(key -> forget(key, copy -> copy.id() > snapshotId, () -> snapshotId));
  }

  /** The hashes of the applications that have written. */
  List<String> keys() {
    return table.storage().list(SideState.directory(table.branchRoot()).child(DIRECTORY)).stream()
        .map(Storage.Entry::name)
        .toList();
  }

  static String key(String application) {
    return DigestUtils.sha256Hex(application);
  }

  private Optional<Receipt> inSnapshots(
      String application, @Nullable Snapshot base, Predicate<Receipt> isWanted) {
    for (Snapshot each = base;
        each != null;
        each = table.snapshots().find(each.id() - 1).orElse(null)) {
      Optional<Receipt> found = Receipt.in(each, application).filter(isWanted);
      if (found.isPresent()) {
        return found;
      }
    }
    return Optional.empty();
  }

  private Optional<Receipt> inCopies(
      String application, @Nullable Snapshot base, Predicate<Receipt> isWanted) {
    SideState.Notes<Snapshot> copies = copies(key(application));
    for (long id : newestFirst(copies)) {
      if (base != null && id <= base.id()) {
        Optional<Snapshot> copy = copies.find(id);
        if (copy.isEmpty() && !copies.ids().contains(id)) {
          return inCopies(application, base, isWanted); // A later one has just taken its place.
        }
        Optional<Receipt> found =
            copy.flatMap(each -> Receipt.in(each, application)).filter(isWanted);
        if (found.isPresent()) {
          return found;
        }
      }
    }
    return Optional.empty();
  }

  /** The commits after an id and up to {@code last}, or the copies of those that have expired. */
  private List<Snapshot> history(long after, @Nullable Snapshot last) {
    List<Snapshot> history = new ArrayList<>();
    if (last != null && last.id() > after) {
      LongPredicate isWithin = id -> id > after && id <= last.id();
      table.snapshots().ids().stream()
          .filter(isWithin::test)
          .forEach(id -> table.snapshots().find(id).ifPresent(history::add));
      // A branch's first snapshot does not carry what the branch inherits.
      Set<Long> live = history.stream().skip(1).map(Snapshot::id).collect(Collectors.toSet());
      history.add(last);
      for (String key : keys()) {
        forgetUndone(key);
        copies(key).ids().stream()
            .filter(id -> isWithin.test(id) && !live.contains(id))
            .forEach(id -> copies(key).find(id).ifPresent(history::add));
      }
      history.sort(Comparator.comparingLong(Snapshot::id));
    }
    return history;
  }

  /** False if the application may have written before a snapshot, with no receipt left of it. */
  private boolean isSure(Receipt state, long snapshotId) {
    long earliest = table.snapshots().earliest().map(Snapshot::id).orElse(1L);
    if (state.snapshot() == snapshotId || state.snapshot() + 1 >= earliest) {
      return true;
    }
    SideState.Notes<Snapshot> copies = copies(key(state.application()));
    return copies.ids().stream()
        .filter(id -> id > snapshotId)
        .findFirst()
        .flatMap(copies::find)
        .flatMap(copy -> Receipt.in(copy, state.application()))
        .filter(next -> next.previous() == Receipt.UNKNOWN)
        .isEmpty();
  }

  private static Receipt stateOf(String application, List<Snapshot> history, long snapshotId) {
    return receiptsOf(application, history)
        .filter(each -> each.snapshot() <= snapshotId)
        .reduce(Receipt.none(application, 0), (earlier, later) -> later);
  }

  private static Stream<Receipt> receiptsOf(String application, List<Snapshot> commits) {
    return commits.stream().flatMap(commit -> Receipt.in(commit, application).stream());
  }

  private static List<String> applicationsIn(List<Snapshot> commits) {
    return commits.stream()
        .flatMap(commit -> Receipt.applicationsIn(commit).stream())
        .distinct()
        .toList();
  }

  /** Empty for the copy of a replacement, which does not name the application. */
  private static Optional<Receipt> receiptIn(Snapshot copy, String key) {
    return Receipt.applicationsIn(copy).stream()
        .filter(name -> key(name).equals(key))
        .findFirst()
        .flatMap(name -> Receipt.in(copy, name));
  }

  private static Receipt withLosses(Receipt receipt, Optional<Head> head) {
    return receipt.lacking(
        head.filter(last -> last.snapshot >= receipt.snapshot()).stream()
            .flatMap(last -> last.missing.stream()));
  }

  /** Hands over each copy that a commit needs with its directory, and thins those out when due. */
  private void forEachReceipt(Snapshot commit, BiConsumer<String, Snapshot> store) {
    Set<String> unnamed =
        new HashSet<>(Receipt.replaces(commit.commit().operation()) ? keys() : List.of());
    for (String application : Receipt.applicationsIn(commit)) {
      Receipt receipt = Receipt.in(commit, application).orElseThrow();
      unnamed.remove(key(application));
      store.accept(key(application), receipt.addedTo(commit, Map.of()));
      if (receipt.previous() / PRUNING_INTERVAL != commit.id() / PRUNING_INTERVAL) {
        prune(key(application));
      }
    }
    for (String key : unnamed) {
      store.accept(key, commit);
      prune(key);
    }
  }

  private void prune(String key) {
    // Asked before the tags, since only a snapshot that has not expired can get a new one.
    long earliest = table.snapshots().earliest().map(Snapshot::id).orElse(1L);
    if (earliest > 1) {
      List<Long> ids = copies(key).ids();
      Set<Long> needed = around(ids, earliest);
      ids.stream().filter(id -> id < earliest && !needed.contains(id)).forEach(copies(key)::delete);
    }
  }

  /** For each tag and each given snapshot, the receipt that holds there, and the next. */
  private Set<Long> around(List<Long> ids, long... snapshotIds) {
    NavigableSet<Long> all = new TreeSet<>(ids);
    return Stream.concat(table.tags().byId().keySet().stream(), LongStream.of(snapshotIds).boxed())
        .flatMap(id -> Stream.of(all.floor(id), all.higher(id)))
        .filter(Objects::nonNull)
        .collect(Collectors.toCollection(HashSet::new));
  }

  /** Another engine's rollback leaves the copies of the commits that it has deleted. */
  private void forgetUndone(String key) {
    forget(
        key, copy -> !stands(copy), () -> table.commitLog().latest().map(Snapshot::id).orElse(0L));
  }

  private void forget(String key, Predicate<Snapshot> isUndone, LongSupplier newestId) {
    SideState.Notes<Snapshot> copies = copies(key);
    List<Snapshot> undone =
        newestFirst(copies).stream()
            .map(copies::find)
            .flatMap(Optional::stream)
            .takeWhile(isUndone)
            .toList();
    if (!undone.isEmpty()) {
      noteLost(
          key,
          newestId.getAsLong(),
          undone.stream().flatMap(copy -> receiptIn(copy, key).stream()));
      undone.forEach(copy -> copies.delete(copy.id()));
    }
  }

  private void noteLost(String key, long newestId, Stream<Receipt> undone) {
    List<Receipt.Range> lost =
        Stream.concat(
                head(key).find().stream().flatMap(last -> last.missing.stream()),
                undone.flatMap(Receipt::seen))
            .toList();
    head(key).put(new Head(newestId, Receipt.Range.merged(lost, Receipt.NONE)));
  }

  private boolean stands(Snapshot copy) {
    return table
        .snapshots()
        .find(copy.id())
        .map(copy::isSame)
        .orElseGet(
            () -> table.commitLog().latest().filter(latest -> latest.id() > copy.id()).isPresent());
  }

  private static List<Long> newestFirst(SideState.Notes<Snapshot> copies) {
    return copies.ids().stream().sorted(Comparator.reverseOrder()).toList();
  }

  private SideState.Notes<Snapshot> copies(String key) {
    return new SideState<>(
            DIRECTORY + "/" + key + "/snapshot-", Snapshot.class, SideState.Keeping.BACKED_UP)
        .in(table);
  }

  private SideState.Notes<Head> head(String key) {
    return new SideState<>(
            DIRECTORY + "/" + key + "/head", Head.class, SideState.Keeping.DISPENSABLE)
        .in(table);
  }

  /**
   * The snapshot of an application's newest receipt, which spares a listing while the snapshots
   * agree. It also keeps the versions that were lost with no commit to record it.
   */
  record Head(long snapshot, List<Receipt.Range> missing) {}
}
