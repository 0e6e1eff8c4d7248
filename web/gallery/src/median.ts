export function median(samples: number[]): number {
  return [...samples].sort((a, b) => a - b)[samples.length >> 1];
}
