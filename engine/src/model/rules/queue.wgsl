// A workgroup's list of the few positions that need a long path, so that it runs on full warps.
//
// Each position is handled on its own, so the order of the list affects nothing.

// Workgroup memory limits how many groups a multiprocessor runs at once, so the queue is short,
// and a thread keeps what does not fit.
const QUEUE_LENGTH = 5u * THREADS;

var<workgroup> queue: array<u32, QUEUE_LENGTH>;
var<workgroup> queued: atomic<u32>;

// A barrier must follow.
fn clear_queue(thread: u32) {
    if thread == 0u {
        atomicStore(&queued, 0u);
    }
}

// One queued position. A thread marks the positions of up to eight quads in one word: for its nth
// quad, bit `nth` of each lane's byte.
struct QueueEntry {
    thread: u32,
    nth: u32,
    lane: u32,
}

// What one thread has yet to do: every THREADS-th entry of the queue, and its own marks that did
// not fit.
struct ThreadWork {
    thread: u32,
    next: u32,
    marks: u32,
}

// A barrier must follow.
fn enqueue(marks: u32, thread: u32) -> ThreadWork {
    var left = marks;
    for (var end = atomicAdd(&queued, countOneBits(marks)); left != 0u && end < QUEUE_LENGTH; end++) {
        let mark = firstLeadingBit(left);
        queue[end] = mark * THREADS + thread;
        left ^= 1u << mark;
    }
    return ThreadWork(thread, thread, left);
}

fn has_work(work: ThreadWork) -> bool {
    return work.next < min(atomicLoad(&queued), QUEUE_LENGTH) || work.marks != 0u;
}

fn dequeue(work: ptr<function, ThreadWork>) -> QueueEntry {
    var packed: u32;
    if work.next < min(atomicLoad(&queued), QUEUE_LENGTH) {
        packed = queue[work.next];
        work.next += THREADS;
    } else {
        let mark = firstLeadingBit(work.marks);
        packed = mark * THREADS + work.thread;
        work.marks ^= 1u << mark;
    }
    return QueueEntry(packed % THREADS, packed / THREADS % 8u, packed / THREADS / 8u);
}
