// A workgroup's list of the few positions that need a long path, so that it runs on full warps.
//
// Each position is handled on its own, so the order of the list reaches nothing.

// Workgroup memory limits how many groups a multiprocessor runs at once, so the queue is short,
// and a thread keeps what does not fit.
const QUEUE_LENGTH = 5u * THREADS;

var<workgroup> queue: array<u32, QUEUE_LENGTH>;
var<workgroup> queued: atomic<u32>;

// A barrier must follow.
fn open_queue(thread: u32) {
    if thread == 0u {
        atomicStore(&queued, 0u);
    }
}

// A thread marks the positions of up to eight quads in one word: bit `nth` of each lane's byte.
struct Entry {
    thread: u32,
    nth: u32,
    lane: u32,
}

// What one thread has yet to do: every THREADS-th entry of the queue, and its own leftovers.
struct Share {
    thread: u32,
    next: u32,
    marks: u32,
}

// A barrier must follow.
fn enqueue(marks: u32, thread: u32) -> Share {
    var left = marks;
    for (var end = atomicAdd(&queued, countOneBits(marks)); left != 0u && end < QUEUE_LENGTH; end++) {
        let mark = firstLeadingBit(left);
        queue[end] = mark * THREADS + thread;
        left ^= 1u << mark;
    }
    return Share(thread, thread, left);
}

fn remains_of(share: Share) -> bool {
    return share.next < min(atomicLoad(&queued), QUEUE_LENGTH) || share.marks != 0u;
}

fn take(share: ptr<function, Share>) -> Entry {
    var packed: u32;
    if share.next < min(atomicLoad(&queued), QUEUE_LENGTH) {
        packed = queue[share.next];
        share.next += THREADS;
    } else {
        let mark = firstLeadingBit(share.marks);
        packed = mark * THREADS + share.thread;
        share.marks ^= 1u << mark;
    }
    return Entry(packed % THREADS, packed / THREADS % 8u, packed / THREADS / 8u);
}
