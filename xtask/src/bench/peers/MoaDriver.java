import com.yahoo.labs.samoa.instances.Instance;
import com.yahoo.labs.samoa.instances.InstancesHeader;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import moa.classifiers.Classifier;
import moa.options.ClassOption;
import moa.options.OptionHandler;
import moa.streams.ArffFileStream;
import moa.streams.InstanceStream;

/**
 * Times MOA in a warm JVM.
 *
 * <p>{@code MoaDriver PASSES SECONDS learn LEARNER FILE.arff...} runs test-then-train on rows that
 * are already in memory. {@code MoaDriver PASSES SECONDS generate GENERATOR ROWS} draws rows.
 * Each measurement makes PASSES passes, or fewer once SECONDS have gone by, and prints the fastest
 * as {@code result ROWS RIGHT SECONDS}.
 */
public final class MoaDriver {
    /** Untimed work fills this long before each measurement, so that hot methods are compiled. */
    private static final long WARM_UP_NANOS = 1_000_000_000L;

    private record Pass(long rows, long right, long nanos) {}

    /** Keeps the compiler from dropping a generator's work. */
    static volatile Object drawn;

    public static void main(String[] args) throws Exception {
        int passes = Integer.parseInt(args[0]);
        long budget = (long) (Double.parseDouble(args[1]) * 1e9);
        if (args[2].equals("generate")) {
            int rows = Integer.parseInt(args[4]);
            warmUp(() -> generate(args[3], Math.min(rows, 50_000)));
            measure(passes, budget, () -> generate(args[3], rows));
            return;
        }
        for (int file = 4; file < args.length; file++) {
            ArffFileStream stream = new ArffFileStream(args[file], -1);
            List<Instance> rows = new ArrayList<>();
            while (stream.hasMoreInstances()) {
                rows.add(stream.nextInstance().getData());
            }
            long warm = cpuNanos() + WARM_UP_NANOS;
            warmUp(() -> learn(args[3], stream.getHeader(), rows, warm));
            measure(passes, budget, () -> learn(args[3], stream.getHeader(), rows, null));
        }
    }

    /** This thread's time alone: MOA is not charged for garbage collection or compilation. */
    private static long cpuNanos() {
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    }

    private static void warmUp(Callable<Pass> pass) throws Exception {
        for (long start = cpuNanos(); cpuNanos() - start < WARM_UP_NANOS; ) {
            pass.call();
        }
    }

    private static void measure(int passes, long budget, Callable<Pass> pass) throws Exception {
        Pass best = null;
        for (long made = 0, spent = 0; made < passes && spent < budget; made++) {
            System.gc();
            Pass latest = pass.call();
            spent += latest.nanos();
            if (best == null || latest.nanos() < best.nanos()) {
                best = latest;
            }
        }
        System.out.println("result " + best.rows() + " " + best.right() + " " + best.nanos() / 1e9);
    }

    /** One pass by a new learner, cut short at {@code deadline} unless that is null. */
    private static Pass learn(String name, InstancesHeader header, List<Instance> rows, Long deadline)
            throws Exception {
        Classifier learner = (Classifier) ClassOption.cliStringToObject(name, Classifier.class, null);
        learner.prepareForUse();
        learner.setModelContext(header);
        long right = 0;
        long start = cpuNanos();
        for (int done = 0; done < rows.size(); done += 1000) {
            right += testThenTrain(learner, rows.subList(done, Math.min(done + 1000, rows.size())));
            if (deadline != null && cpuNanos() - deadline > 0) {
                break;
            }
        }
        return new Pass(rows.size(), right, cpuNanos() - start);
    }

    private static int testThenTrain(Classifier learner, List<Instance> rows) {
        int right = 0;
        for (Instance row : rows) {
            if (learner.correctlyClassifies(row)) {
                right++;
            }
            learner.trainOnInstance(row);
        }
        return right;
    }

    private static Pass generate(String name, int rows) throws Exception {
        Object generator = ClassOption.cliStringToObject(name, InstanceStream.class, null);
        ((OptionHandler) generator).prepareForUse();
        InstanceStream stream = (InstanceStream) generator;
        Object[] latest = new Object[16];
        long start = cpuNanos();
        for (int row = 0; row < rows; row++) {
            latest[row % latest.length] = stream.nextInstance();
        }
        drawn = latest;
        return new Pass(rows, 0, cpuNanos() - start);
    }
}
